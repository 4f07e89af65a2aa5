"""Help, completion, and the options that every command has."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cli import woa, woa_here
from tests.support.small_project import SmallProject
from woa.cli.application import application
from woa.cli.help import EXAMPLES


def commands_below(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands_below(command, f"{name} ")
        else:
            yield prefix + name, command


COMMANDS = dict(commands_below(application()))


def test_the_overview_has_each_commands_whole_summary():
    overview = " ".join(woa_here("-h").out.split())
    assert set(EXAMPLES) == set(COMMANDS)
    for path, command in COMMANDS.items():
        summary = " ".join(command.help.partition("\n\n")[0].split())
        assert f"{path} {summary}" in overview


@pytest.mark.parametrize("path", COMMANDS)
def test_help_fits_a_screens_width_and_its_examples_parse(path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    text = woa_here(*path.split(), "-h").out
    assert text == woa_here(*path.split(), "--help").out
    assert max(map(len, text.splitlines())) <= 80
    for example in EXAMPLES[path]:
        assert example in text
        words = shlex.split(example.partition(" > ")[0])[1 + len(path.split()) :]
        if path not in ("cc", "c++"):
            COMMANDS[path].make_context(path, words)


@pytest.mark.parametrize("path", COMMANDS)
def test_an_output_option_has_all_three_names(path):
    for option in COMMANDS[path].params:
        assert len({"-o", "--out", "--output"}.intersection(option.opts)) in (0, 3)


@pytest.mark.parametrize(
    "arguments",
    [["recipes"], ["status", "sample"], ["toolchain", "list"], ["toolchain", "env", "sample"]],
    ids=" ".join,
)
def test_every_object_has_ok(arguments):
    assert woa_here(*arguments, "--json").json["ok"] is True


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("woa wh", ["wheel", "wheelhouse"]),
        ("woa toolchain ex", ["export"]),
        ("woa build sa", ["sample"]),
        ("woa build --dr", ["--dry-run"]),
        ("woa build --from zi", ["zip-repair"]),
        ("woa run --device em", ["emulator"]),
    ],
)
def test_bash_completes(line, offered):
    script = (
        f'eval "$("$0" completion bash)"; COMP_WORDS=({line}); COMP_CWORD={line.count(" ")}; '
        '_woa_completion "$0"; echo "${COMPREPLY[@]}"'
    )
    argv = ["bash", "-c", script, Path(sys.executable).with_name("woa")]
    assert sorted(subprocess.check_output(argv, text=True).split()) == offered


def test_quiet_and_verbose_before_or_after_the_command(tmp_path):
    command = ["sh", "-c", "echo hello | tr a-z A-Z"]
    project = SmallProject(tmp_path, "path", settings={"build.commands": [command]})
    build = ["build", tmp_path, "-o", tmp_path / "dist"]
    for words in (["-q", *build], [*build, "--quiet"]):
        quiet = woa_here(*words)
        assert (quiet.err, quiet.out[:6]) == ("", "Built ")
    for words in (["--verbose", *build], [*build, "-v"]):
        assert f"$ {shlex.join(command)}\nHELLO\n" in woa_here(*words).err
    usual = project.woa("build", "-o", tmp_path / "dist").err
    assert "] build" in usual and "HELLO" not in usual


def test_a_dry_run_opens_with_its_outline():
    arguments = ["build", "tensorflow", "--dry-run", "--host", "windows-arm64"]
    opening = woa(*arguments).out.partition("\n\n")[0].splitlines()
    labels = [line.split()[0] for line in opening if line[2] != " " and line[0] == " "]
    assert labels == [
        "Stages:",
        "Downloads:",
        "Sources:",
        "Disk:",
        "Memory:",
        "Result:",
        "Longest:",
    ]
    assert len(opening) <= 13 and max(map(len, opening)) <= 80
    outline = woa_here(*arguments, "--json").json["outline"]
    assert (outline["disk_gb"], outline["longest_stage"]) == (60, "build")
    assert "bazel 4.2.1" in outline["downloads"]


@pytest.mark.parametrize("path", COMMANDS)
def test_every_parameter_has_a_line_of_help_and_none_of_typers_notation(path):
    assert [it.name for it in COMMANDS[path].params if not (it.help or it.hidden)] == []
    text = woa_here(*path.split(), "-h").out
    assert "x>=" not in text and "{" not in text.partition("\n")[0]
