"""A fix is a real next step: what it offers works when it is pasted."""

import errno
import os
import re
import shlex
import shutil

import pytest

from tests.support.archives import make_wheel
from tests.support.cli import woa_here
from woa.errors import from_os_error
from woa.formats.toml import nearest
from woa.system.advice import about_path

PATCH = "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-old\n+new\n"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    folder = tmp_path / "my project"
    (folder / "source").mkdir(parents=True)
    (folder / "source/a.txt").write_text("old\n")
    (folder / "change.patch").write_text(PATCH)
    (folder / "pins.toml").write_text("")
    (folder / "source/woa.toml").write_text("[cmake]\n")
    monkeypatch.chdir(folder)
    return folder


def fix_of(line):
    outcome = woa_here(*shlex.split(line), "--json", code=None)
    assert outcome.code
    return (outcome.json.get("error") or outcome.json["findings"][0])["fix"]


@pytest.mark.parametrize(
    ("line", "slip"),
    [
        ("patch apply {} --tree source", "chnage.patch"),
        ("patch apply {} --tree source", "change"),
        ("patch apply change.patch --tree {}", "sorce"),
        ("toolchain list --pins {}", "Pins.TOML"),
        ("audit {}", "sources"),
        ("status {}", "smaple"),
        ("status {}", "soruce"),
        ("status {}", "source/woa.tml"),
    ],
)
def test_the_name_that_is_offered_works(line, slip):
    meant = re.match(r"Did you mean '?(.+?)'?\?", fix_of(line.format(slip)))[1]
    woa_here(*shlex.split(line.format(meant)))


@pytest.mark.parametrize(
    "line", ["build --nope", "toolchain export", "doctor --jobs 0", "doctor --jobs 2"]
)
def test_the_command_that_is_offered_works(line):
    program, *arguments = shlex.split(fix_of(line).splitlines()[-1])
    assert program == "woa" and woa_here(*arguments).out


def test_every_command_of_a_refusal_parses_and_its_plan_is_shown():
    lines = fix_of("build tensorflow").splitlines()
    commands = [shlex.split(line) for line in lines if not line.endswith(":")]
    assert len(commands) > 3 and {words[0] for words in commands} == {"woa"}
    for words in commands:
        woa_here(*words[1:], *([] if "--dry-run" in words else ["--help"]))


@pytest.mark.parametrize(
    ("table", "line"),
    [
        ("", "name = 7"),
        ("", 'name = ["one"]'),
        ("[cmake]", 'options = "-DA=1"'),
        ("[needs]", 'disk-gb = "20"'),
        ("[env]", "A = 1"),
    ],
)
def test_the_value_that_is_offered_mends_a_recipe(here, table, line):
    def write(line):
        builder = "" if table == "[cmake]" else "[cmake]"
        (here / "woa.toml").write_text(f"{table}\n{line}\n{builder}\n")

    write(line)
    write(f"{line.partition(' ')[0]} = {fix_of('status').splitlines()[-1]}")
    woa_here("status")


@pytest.mark.parametrize("name", ["nope", "arm64"])
def test_a_name_that_is_near_to_none_or_ends_many_gets_no_guess(name):
    assert "mean" not in nearest(name, ["sample", "macos-arm64", "windows-arm64"])


def test_a_tool_is_there_after_the_command_that_is_offered(here):
    (here / "tool.sh").write_text("tool")
    pin = 'name = "tool"\nversion = "1"\nplatform = "linux-x64"\nurls = ["tool.sh"]'
    (here / "my pins.toml").write_text(f"[[tool]]\n{pin}\n")
    line = "toolchain path tool --pins 'my pins.toml' --platform linux-x64"
    woa_here(*shlex.split(fix_of(line))[1:])
    woa_here(*shlex.split(line))


def test_a_project_has_a_recipe_after_the_command_that_is_offered(here):
    (here / "CMakeLists.txt").write_text("project(a C)\n")
    woa_here(*shlex.split(fix_of("status").splitlines()[-1])[1:])
    woa_here("status")


def test_a_wheel_passes_the_audit_after_the_command_that_is_offered(here):
    wheel = make_wheel(here, requires=["good", "Bad_One >= one"])
    woa_here(*shlex.split(fix_of(f"wheel audit '{wheel}'").splitlines()[-1])[1:])
    woa_here("wheel", "audit", here / "fixed" / wheel.name)


def test_the_command_after_init_builds_that_project(here):
    (here / "sample").mkdir()
    (here / "sample/CMakeLists.txt").write_text("project(a C)\n")
    command = woa_here("init", "sample").out.partition("Next: woa build")[2]
    status = woa_here("status", *shlex.split(command), "--json").json
    assert status["source"] == str(here / "sample")


def test_each_thing_that_can_be_wrong_with_a_path_is_told_apart(here):
    (here / "link").symlink_to("gone")
    said = {
        ("source", "file"): "is a folder",
        ("pins.toml", "folder"): "is a file",
        ("pins.toml/x", "either"): "pins.toml is a file",
        ("link", "either"): str(here / "gone"),
        ("out/deep/x", "file"): f"no folder {here / 'out'}",
        ("sorce/a.txt", "file"): "mean source/a.txt?",
        ("other.patch", "file"): "has change.patch",
        ("x.zip", "file"): f"starts at {here}",
        ("~/x", "file"): "the ~",
        ("%TEMP%/x", "file"): "variable",
        ("*.whl", "file"): "pattern",
        ('source" --check', "folder"): "quote",
        (r"C:\src", "folder"): "Windows path",
        (os.devnull, "file"): "device",
    }
    assert [case for case, part in said.items() if part not in about_path(*case)] == []
    assert about_path("source", "folder") == ""
    # A file is no answer to a slip in a folder's name.
    assert "mean" not in about_path("pins.tom", "folder")
    shutil.rmtree(here)
    assert "deleted" in about_path("x")


def test_an_error_of_the_system_gets_the_advice_for_its_number_or_none(here):
    def fix(number, name="source/new"):
        return from_os_error(OSError(number, os.strerror(number), name)).fix

    numbers = [errno.ENOSPC, errno.EROFS, errno.EMFILE, errno.ENOENT, errno.EACCES]
    assert len({fix(number) for number in numbers} - {""}) == len(numbers)
    assert shlex.split(fix(errno.EACCES).splitlines()[-1]) == ["ls", "-ld", str(here / "source")]
    assert fix(errno.EBADF) == fix(errno.ENOENT, None) == ""
