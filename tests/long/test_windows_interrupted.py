"""A build on the rig that is stopped in the middle of a Bazel action, and then resumed."""

import zipfile
from pathlib import PureWindowsPath

import pytest

from tests.support.builds import statuses
from tests.support.rig.machine import fresh_machine
from tests.support.rig.miniature import OPTIONS, PROJECT, WHEEL, Miniature

pytestmark = [pytest.mark.slow, pytest.mark.long]
WAITING, GO = PureWindowsPath(r"C:\waiting"), PureWindowsPath(r"C:\go")
# The package's __init__.py becomes the output of an action that waits half-way.
BUILD = """\
genrule(
    name = "gate",
    srcs = ["gate.py"],
    outs = ["__init__.py"],
    cmd = "python $< $@",
)
"""
GATE = """\
import pathlib, sys, time
with open(sys.argv[1], "w") as output:
    print("BEGUN = {round!r}", file=output, flush=True)
    pathlib.Path(r"{waiting}").touch()
    while not pathlib.Path(r"{go}").exists():
        time.sleep(0.1)
    print("FINISHED = True", file=output)
"""


@pytest.fixture(scope="module")
def project():
    with fresh_machine() as machine:
        project = Miniature(machine)
        project.woa("bootstrap")
        package = project.tree / "tensorflow"
        (package / "__init__.py").unlink()
        (package / "BUILD").write_text((package / "BUILD").read_text() + BUILD)
        yield project


def stop_in_mid_build(project, how, name):
    machine = project.machine
    for marker in (WAITING, GO):
        machine.path(marker).unlink(missing_ok=True)
    gate = GATE.format(round=name, waiting=WAITING, go=GO)
    (project.tree / "tensorflow/gate.py").write_text(gate)
    outcome = machine.stop_woa_at(WAITING, how, "build", *OPTIONS, cwd=PROJECT, code=None)
    assert machine.path(WAITING).exists(), outcome.err
    return outcome


def assert_resumes(project, name):
    project.machine.path(GO).touch()
    resumed = statuses(project.woa("build").json)
    assert [resumed[stage] for stage in ("bazel", "python", "configure")] == ["skipped"] * 3
    with zipfile.ZipFile(project.machine.path(WHEEL)) as wheel:
        lines = wheel.read("tensorflow/__init__.py").decode().splitlines()
    assert lines == [f"BEGUN = {name!r}", "FINISHED = True"]


def test_ctrl_c(project):
    outcome = stop_in_mid_build(project, "ctrl-c", "ctrl-c")
    assert outcome.code == 130 and statuses(outcome.json)["build"] == "interrupted"
    assert "Continue with:\n       woa build" in outcome.err
    log = max(project.workspace.glob("logs/*/*-building.log")).read_text()
    assert "build interrupted" in log, "Bazel was killed, not asked to stop"
    assert_resumes(project, "ctrl-c")


def test_woa_is_killed(project):
    assert stop_in_mid_build(project, "kill", "killed").code == 1
    assert_resumes(project, "killed")


def test_every_program_is_killed(project):
    stop_in_mid_build(project, "kill", "power cut")
    project.machine.stop()
    project.machine.boot()
    assert_resumes(project, "power cut")
