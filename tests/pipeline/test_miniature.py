"""One pass through every stage, with woa, Bazel, git and bash as Windows programs under Wine."""

import json
import re
import zipfile

import pytest

from tests.support.builds import statuses
from tests.support.rig.machine import HOME, fresh_machine
from tests.support.rig.miniature import AWKWARD_FILE, BASH, PROJECT, WHEEL, Miniature
from woa.formats.pe import machine_of
from woa.wheels.metadata import requirements_of

pytestmark = [pytest.mark.slow, pytest.mark.long]
ZIP = "bazel-bin/tensorflow/tools/pip_package/simple_console_for_windows.zip"
TESTS = "//py_test_dir/tensorflow/python"


@pytest.mark.early
def test_bootstrap_build_test_and_clean():
    with fresh_machine() as machine:
        project = Miniature(machine)
        bootstrap(project)
        build(project)
        repair_an_empty_zip(project)
        run_the_tests(project)
        run_the_script(project)
        clean(project)


def bootstrap(project):
    report = project.woa("bootstrap").json
    stages = ["preflight", "tools", "sources", "patch", "bazel", "python", "configure"]
    assert statuses(report) == dict.fromkeys(stages, "done")

    tree, fork = project.tree, project.workspace / "src/bazel"
    assert (tree / AWKWARD_FILE).read_bytes().endswith(b" \n-\told \n+\tnew  \n")
    assert b"#error" not in (tree / "tensorflow/core/kernel.cc").read_bytes()
    assert "SetFilePointerEx" in (fork / "third_party/ijar/mapped_file_windows.cc").read_text()
    assert machine_of(project.workspace / "bin/bazel.exe") == "x64"
    assert "venv/Scripts/python.exe" in (tree / ".tf_configure.bazelrc").read_text()
    link = tree / "py_test_dir/tensorflow"
    assert link.is_symlink() and link.samefile(tree / "tensorflow")


def build(project):
    report = project.woa("build").json
    assert (statuses(report)["bazel"], statuses(report)["audit"]) == ("skipped", "done")
    wheel = project.machine.path(report["wheel"])
    assert wheel == project.machine.path(WHEEL)
    assert [requirement.name for requirement in requirements_of(wheel)] == ["six"]
    manifest = json.loads(project.machine.path(report["manifest"]).read_text("utf-8"))
    assert len(manifest["sources"]["tensorflow"]["commit"]) == 40


def repair_an_empty_zip(project):
    """Bazel's zipper needs minutes to make the fault itself. tests/runfiles has it do that."""
    archive = project.tree / ZIP
    names = zipfile.ZipFile(archive).namelist()
    archive.unlink()
    archive.touch(0o444)

    outcome = project.woa("build", "--from", "zip-repair")

    assert "rebuilt simple_console_for_windows.zip" in outcome.err
    assert statuses(outcome.json)["package"] == "done"
    assert zipfile.ZipFile(archive).namelist() == names


def run_the_tests(project):
    report = project.woa("test", code=1).json
    results = {test["label"]: (test["status"], test["first_error"]) for test in report["tests"]}
    assert results == {
        f"{TESTS}:passes": ("passed", None),
        f"{TESTS}:fails": ("failed", "AssertionError: this test fails on purpose"),
    }
    logs = "".join(log.read_text("latin-1") for log in project.workspace.glob("logs/*/*.log"))
    assert "Analyzed 2 targets" in logs and "discarding analysis cache" not in logs


def run_the_script(project):
    script = HOME / "work" / project.workspace.name / "run_test.sh"
    outcome = project.machine.run(BASH, script, code=3)
    assert re.search(rf"{TESTS}:passes +\(cached\) PASSED", outcome.out), outcome.out
    assert "Analyzed 2 targets (0 packages loaded, 0 targets configured)" in outcome.err

    (project.workspace / "venv/woa-wheel.sha256").write_text("of another wheel\n")
    outcome = project.machine.run(BASH, script, code=3)
    assert re.search(rf"{TESTS}:passes +PASSED", outcome.out), outcome.out


def clean(project):
    machine, workspace = project.machine, project.workspace
    mine = machine.path(r"C:\mine\notes.txt")
    mine.parent.mkdir()
    mine.write_text("mine")
    (output_base,) = machine.path(HOME).glob("b/*/execroot/org_tensorflow")
    link = "import _winapi, sys; _winapi.CreateJunction(*sys.argv[1:])"
    for folder in (workspace, output_base):
        machine.python("-c", link, r"C:\mine", machine.windows_path(folder / "mine"))
        assert (folder / "mine/notes.txt").exists()

    report = machine.woa("clean", "--json", cwd=PROJECT).json

    assert [path.name for path in workspace.iterdir() if path.is_dir()] == ["mine"], report
    assert len(report["kept"]) == 1 and not output_base.exists(), report
    assert mine.read_text() == "mine" and machine.path(WHEEL).exists()
    # Bazel's output has junctions into its installation, which other workspaces share.
    assert len(list(machine.path(HOME).glob("b/install/*/embedded_tools/tools/cpp/BUILD"))) == 2
