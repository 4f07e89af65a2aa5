"""Which builds count as having made nothing for their target."""

import json
import sys

import pytest

from tests.support.cli import woa_here
from tests.support.pe import pe_bytes
from tests.support.recordings import Project
from woa.system.files import write_file

BINARIES = {
    "linux": b"\x7fELF" + bytes(14) + b"\x3e\0",
    "linux-arm": b"\x7fELF" + bytes(14) + b"\xb7\0",
    "mac": b"\xcf\xfa\xed\xfe" + bytes(16),
    "x64": pe_bytes("x64"),
    "arm": pe_bytes("arm64"),
    "arm.obj": b"\x64\xaa" + bytes(18),
    "text": b"MZ is how it starts",
}
# File times come from a clock that ticks every few milliseconds.
COPY = """\
import pathlib, shutil, sys, time
time.sleep(0.02)
for name in sys.argv[2:]:
    shutil.copyfile(pathlib.Path(sys.argv[1], name), name)
"""


@pytest.fixture
def build(tmp_path):
    """Runs a build that writes the named binaries. Returns its error's id, if any."""
    for name, content in BINARIES.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "tree").mkdir()

    def run(*names, target="windows-arm64"):
        command = json.dumps([sys.executable, "-S", "-c", COPY, str(tmp_path)])
        recipe = f'target = "{target}"\nstages.preflight = []\nbuild.commands = [{command}]'
        (tmp_path / "tree/woa.toml").write_text(recipe)
        result = woa_here("build", tmp_path / "tree", "--json", "--", *names, code=None)
        return result.error_id if result.code else None

    return run


@pytest.mark.parametrize(
    ("names", "target", "passes"),
    [
        (["linux"], "windows-arm64", False),
        (["x64", "mac", "text"], "windows-arm64", False),
        (["arm"], "windows-x64", False),
        (["linux"], "linux-arm64", False),
        (["arm", "linux"], "windows-arm64", True),
        (["arm.obj", "linux"], "windows-arm64", True),
        (["text"], "windows-arm64", True),
        (["linux-arm"], "linux-arm64", True),
        (["mac"], "macos-x64", True),
    ],
)
def test_one_binary_for_the_target_is_enough(build, names, target, passes):
    assert build(*names, target=target) == (None if passes else "wrong-machine")


def test_a_refusal_stands_until_the_binary_goes_or_the_target_changes(build, tmp_path):
    assert [build("linux"), build(), build(target="linux-x64")] == ["wrong-machine"] * 2 + [None]
    assert build("x64") == "wrong-machine"
    (tmp_path / "tree/x64").unlink()
    assert build() is None


def test_a_helper_may_be_rebuilt_alone_but_an_old_result_excuses_nothing_else(build):
    assert [build("arm", "linux"), build("linux"), build("x64")] == [None, None, "wrong-machine"]


def test_what_a_failed_build_made_still_counts(build):
    assert [build("linux", "absent"), build()] == ["command-failed", "wrong-machine"]


def test_the_users_own_binaries_do_not_count(build, tmp_path):
    build()
    (tmp_path / "tree/mine").write_bytes(BINARIES["linux"])
    assert build() is None


@pytest.mark.parametrize(("older", "passes"), [("arm", True), ("text", False)])
def test_with_bazel_a_new_launcher_may_join_the_targets_binaries(tmp_path, older, passes):
    """On an x64 host, Bazel gives each Python program an x64 launcher."""
    project = Project(tmp_path)
    project.write_recipe(target="windows-arm64")
    write_file(tmp_path / "tree/bazel-bin/older", BINARIES[older])
    write_file(tmp_path / "x64", BINARIES["x64"])
    script = '#!/bin/sh\n[ "$1" = --version ] && exit\nsleep 0.02; cp ../x64 bazel-bin/\n'
    write_file(tmp_path / "bazel", script, executable=True)
    result = woa_here("build", project.recipe, "--json", code=None)
    assert (result.error_id if result.code else None) == (None if passes else "wrong-machine")
