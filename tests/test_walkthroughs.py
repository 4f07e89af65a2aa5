"""The walk-throughs, carried out from their own text."""

import os
import re
import shlex
import sys
from pathlib import Path

import pytest

from tests.support.arm64_python import arm64_python_pins, path_with_linux_python
from tests.support.cache import call, conda_environment
from tests.support.cli import ROOT, woa_here
from tests.support.walkthroughs import (
    blocks,
    follow,
    missing_line,
    workflow,
    workflow_values,
    write_cmake_project,
)


@pytest.fixture(autouse=True)
def shell(monkeypatch):
    """A reader's shell: woa is on PATH, and no device is chosen."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.delenv("WOA_DEVICE", raising=False)


def powershell_lines():
    found = [it.text for it in blocks("tensorflow.md") if it.language == "powershell"]
    return "".join(found).splitlines()


@pytest.mark.slow
def test_the_cmake_project_reaches_a_folder_that_ships(shared_home, tmp_path):
    assert follow("cmake.md", tmp_path) > 5
    assert (tmp_path / "dist/bin/libgreet.dll").is_file()


@pytest.mark.slow
def test_the_python_package_reaches_a_tested_wheel(shared_home, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", path_with_linux_python())
    pins = shlex.quote(str(arm64_python_pins()))

    def with_pins(command):
        return re.sub(r"^woa (wheel build|python)", lambda it: f"{it[0]} --pins {pins}", command)

    assert follow("python.md", tmp_path, with_pins) > 1
    assert len(list(tmp_path.glob("dist/*-win_arm64.whl"))) == 1


@pytest.mark.slow
def test_the_workflow_is_clean_under_actionlint(tmp_path):
    programs = conda_environment("actionlint", "actionlint", "shellcheck") / "bin"
    workflow().write(tmp_path)
    env = {**os.environ, "PATH": str(programs)}
    assert call(programs / "actionlint", tmp_path / workflow().file, env=env) == ""


@pytest.mark.slow
def test_the_workflows_commands_make_what_it_caches_and_uploads(shared_home, tmp_path):
    write_cmake_project(tmp_path)
    for step in workflow_values("run"):
        if step.startswith("woa "):
            call("sh", "-c", step, cwd=tmp_path)

    (home,) = workflow_values("WOA_HOME")
    paths = "\n".join(workflow_values("path")).replace(home, str(shared_home)).splitlines()
    assert len(paths) > 2
    assert [path for path in paths if not (tmp_path / path).exists()] == []


def test_tensorflows_plan_is_as_shown(tmp_path):
    assert follow("tensorflow.md", tmp_path) == 1


def test_woa_takes_each_command_for_the_kit():
    script = r"^powershell .* scripts\\bootstrap\.ps1"
    lines = [re.sub(script, "woa bootstrap", line) for line in powershell_lines()]
    commands = [it[1].split() for line in lines if (it := re.match(r"(?:\S+ = )?woa (.*)", line))]
    assert len(commands) > 5
    for words in commands:
        if words[0] in ("bootstrap", "build", "test"):
            woa_here(*words, "--dry-run", "--host", "windows-arm64")
        elif words[0] == "toolchain":
            outcome = woa_here(*words, "--platform", "windows-arm64", "--json", code=1)
            assert outcome.error_id == "not-installed"
        else:
            assert woa_here(*words, code=None).code in (0, 1)


def test_pip_is_sent_where_the_build_keeps_numpy():
    folder = re.search(r"--find-links (\S+)", powershell_lines()[-1])[1]
    plan = woa_here("build", "tensorflow", "--dry-run", "--host", "windows-arm64").out
    assert re.search(rf"install numpy.* {re.escape(folder)},", plan)


def test_the_fixes_shown_are_doctors_own():
    shown = [line for line in powershell_lines() if line.startswith(("Start-Process", "winget"))]
    source = "".join(path.read_text() for path in ROOT.glob("woa/doctor/**/*.py"))
    assert len(shown) == 2
    assert [line for line in shown if line not in source.replace("{arch}", "arm64")] == []


@pytest.mark.parametrize(
    ("shown", "missing"),
    [
        ("a  1.0 s\n...\nc ... e", None),
        ("c d e\nb", "b"),
        ("c d", "c d"),
        ("a 1.0 s\nx", "x"),
    ],
)
def test_shown_lines_must_appear_whole_and_in_order(shown, missing):
    assert missing_line(shown, "a 12.5 s\nb\nc d e\n") == missing
