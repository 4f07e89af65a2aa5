"""woa wheel build, with the real compiler and real ARM64 Pythons."""

import os
import re
import signal
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.arm64_python import arm64_python, path_with_linux_python
from tests.support.cache import cached, pip
from tests.support.cli import woa
from tests.support.probes import processes_with, soon, start_woa
from tests.support.wheelhouse import write_project
from tests.support.wine import windows_python
from woa.system.files import sha256_of

pytestmark = pytest.mark.slow

_MODULE = """
#include <Python.h>
#ifndef ANSWER
#define ANSWER 42
#endif
static PyObject *answer(PyObject *self, PyObject *none) { return PyLong_FromLong(ANSWER); }
static PyObject *crash(PyObject *self, PyObject *none) { return *(PyObject *volatile *)8; }
static PyObject *hang(PyObject *self, PyObject *none) { for (volatile int n;;) n = 0; }
static PyMethodDef methods[] = {
    {"answer", answer, METH_NOARGS}, {"crash", crash, METH_NOARGS}, {"hang", hang, METH_NOARGS}, {0}
};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "_c", NULL, -1, methods};
PyMODINIT_FUNC PyInit__c(void) { return PyModule_Create(&module); }
"""
_SETUP = """
from setuptools import Extension, setup
setup(packages=["planted"], ext_modules=[Extension("planted._c", ["c.c"]{})]{})
"""
_STABLE = (
    ', py_limited_api=True, define_macros=[("Py_LIMITED_API", "0x030B0000")]',
    ', options={"bdist_wheel": {"py_limited_api": "cp311"}}',
)
_TESTS = """
import planted

def test_right():
    assert planted.answer() == 42

def test_wrong():
    assert planted.answer() == 43

def test_crash():
    planted.crash()

def test_hang():
    planted.hang()
"""
WHEEL = "planted-1.0-cp314-cp314-win_arm64.whl"


def project(folder, pyproject="", setup=("", ""), **files):
    """A flat project whose tests are a package, so that pytest puts its sources on sys.path."""
    head = '[project]\nname = "planted"\nversion = "1.0"\n'
    own = {
        "pyproject.toml": head + pyproject,
        "setup.py": _SETUP.format(*setup),
        "c.c": _MODULE,
        "planted/__init__.py": "from planted._c import *\n",
        "tests/__init__.py": "",
        "tests/test_it.py": _TESTS,
    }
    return write_project(folder / "my project", own | files)


def call_test(name):
    """A test command that needs no pytest, which takes long to start on the emulator."""
    return f'cd /d {{project}} && python -c "from tests.test_it import *; {name}()"'


def markupsafe_sdist():
    download = ("download", "--no-deps", "--no-binary", "markupsafe", "markupsafe==3.0.3")
    return next(cached("sdist-markupsafe-3.0.3", lambda it: pip(*download, "-d", it)).iterdir())


@pytest.mark.parametrize("device", ["emulator", pytest.param("ssh", marks=pytest.mark.extended)])
def test_markupsafes_sdist_passes_its_own_tests(device, arm64, tmp_path, request, monkeypatch):
    if device == "ssh":
        request.getfixturevalue("kit")
        monkeypatch.setenv("PATH", path_with_linux_python())
    tests = ["--test-requires", "pytest", "--test-command", "pytest {project}/tests"]
    report = woa("wheel", "build", markupsafe_sdist(), *arm64, *tests, "--json", cwd=tmp_path).json
    (result,) = report["results"]
    wheel = tmp_path / "dist/markupsafe-3.0.3-cp314-cp314-win_arm64.whl"
    assert (result["status"], result["path"]) == ("passed", str(wheel)) and wheel.is_file()
    # Without the extension, 39 more would be skipped.
    assert result["summary"].startswith("79 passed, 1 skipped")
    assert "platform win32 -- Python 3.14.7" in Path(result["log"]).read_text()
    assert not report["warnings"]


def test_a_failing_test_holds_the_wheel_back(arm64, tmp_path):
    table = """
        [tool.cibuildwheel]
        test-requires = "pytest"
        test-command = 'pytest {project}/tests -k "right or wrong"'
    """
    folder = project(tmp_path, table)
    before = sorted(folder.rglob("*"))
    outcome = woa("wheel", "build", *arm64, "--junit", "../junit.xml", cwd=folder, code=1)
    assert "test_it.py::test_wrong - assert 42 == 43" in outcome.out
    assert "1 failed, 1 passed" in outcome.out
    assert outcome.out.splitlines()[-1].split() == ["3.14", "failed", "held", "back"]
    assert sorted(folder.rglob("*")) == before
    (failure,) = ElementTree.parse(tmp_path / "junit.xml").findall(".//testcase/failure")
    assert "test_wrong" in failure.get("message") and "planted.answer()" in failure.text


@pytest.mark.parametrize(
    ("test", "seconds", "status", "error_id"),
    [("test_crash", 600, "failed", "crashed"), ("test_hang", 20, "timed-out", "timed-out")],
)
@pytest.mark.extended
def test_a_crash_or_a_hang_is_reported_with_its_place(
    test, seconds, status, error_id, arm64, tmp_path
):
    tests = ["--test-command", call_test(test), "--test-timeout", seconds]
    out = tmp_path / "out"
    report = woa("wheel", "build", project(tmp_path), *arm64, *tests, "-o", out, "--json", code=1)
    (result,) = report.json["results"]
    assert (result["status"], result["problem"]["id"]) == (status, error_id)
    assert [line for line in result["excerpt"] if line.endswith(f"in {test}")]
    assert result["wheel"] == WHEEL and result["path"] is None and not out.exists()


@pytest.mark.extended
def test_versions_build_side_by_side_with_the_projects_settings(arm64, tmp_path):
    # Each build waits for the other to start.
    meet = f"""
import os, pathlib, time
pathlib.Path(r"{tmp_path}", "started-" + os.environ["BUILD"]).touch()
for _ in range(3000):
    if len(list(pathlib.Path(r"{tmp_path}").glob("started-*"))) == 2: break
    time.sleep(0.1)
else: raise SystemExit("alone")
"""
    table = """
        [tool.cibuildwheel]
        test-command = "python check.py"
        test-sources = ["check.py"]
        before-all = "mkdir made && echo '#define ONCE' > made/once.h"
        before-build = 'echo "#define ANSWER 7" > made/$BUILD.h'
        [tool.cibuildwheel.windows]
        environment = { BUILD = "usual", CFLAGS = "-I$(pwd)/made -include once.h -include usual.h" }
        test-environment = 'EXPECTED="7 $BUILD"'
        [[tool.cibuildwheel.overrides]]
        select = "cp31{3,4}t-*"
        inherit.environment = "append"
        environment = { BUILD = "free", CFLAGS = "-include made/once.h -include made/free.h" }
    """
    check = """
import os, sys, planted
kind = "free" if "free-threading" in sys.version else "usual"
assert os.environ["EXPECTED"] == f"{planted.answer()} {kind}"
print("checked", kind)
"""
    files = {"check.py": check, "setup.py": meet + _SETUP.format("", "")}
    roots = [*arm64, "--python-root", arm64_python(free_threaded=True)]
    outcome = woa("wheel", "build", *roots, "--jobs", 2, cwd=project(tmp_path, table, **files))
    assert [line.split() for line in outcome.out.splitlines()[1:]] == [
        ["3.14", "passed", f"dist/{WHEEL}", "checked", "usual"],
        ["3.14t", "passed", f"dist/{WHEEL.replace('4-win', '4t-win')}", "checked", "free"],
    ]


def test_a_stable_abi_project_gets_one_wheel_from_its_oldest_version(arm64, tmp_path):
    # No ARM64 3.11 can be had quickly, but an x64 one has the same headers and exports.
    table = (
        f"[tool.cibuildwheel]\ntest-skip = 'cp311-*'\ntest-command = '{call_test('test_right')}'"
    )
    roots = [*arm64, "--python-root", windows_python("3.11")]
    folder = project(tmp_path, table, _STABLE)
    results = woa("wheel", "build", *roots, "--json", cwd=folder).json["results"]
    wheel = "planted-1.0-cp311-abi3-win_arm64.whl"
    assert [(it["python"], it["status"], it["wheel"]) for it in results] == [
        ("3.11", "skipped", wheel),
        ("3.14", "passed", wheel),
    ]
    assert sorted(os.listdir(folder / "dist")) == [wheel.replace(".whl", ".manifest.json"), wheel]
    refusal = woa("wheel", "build", *roots, "--test-command", "x", "--json", cwd=folder, code=2)
    assert refusal.error_id == "wrong-machine"


@pytest.mark.extended
def test_wheels_are_the_same_under_source_date_epoch(arm64, tmp_path):
    wheels = []
    for name in ("one", "another place"):
        folder, env = project(tmp_path / name), {"SOURCE_DATE_EPOCH": 1_700_000_000}
        assert "built, not tested" in woa("wheel", "build", *arm64, cwd=folder, env=env).out
        wheels.append(folder / "dist" / WHEEL)
    assert wheels[0].read_bytes() == wheels[1].read_bytes()
    assert {it.date_time[:3] for it in zipfile.ZipFile(wheels[0]).infolist()} == {(2023, 11, 14)}


def test_a_build_that_fails_is_in_the_table(arm64, tmp_path):
    folder = project(tmp_path, **{"c.c": "#error planted\n"})
    outcome = woa("wheel", "build", *arm64, "--junit", "junit.xml", cwd=folder, code=1)
    assert "c.c:1:2: error: planted" in outcome.out and not (folder / "dist").exists()
    assert outcome.out.splitlines()[-1].split() == ["3.14", "failed", "to", "build", "none"]
    assert ElementTree.parse(folder / "junit.xml").getroot().get("errors") == "1"


def test_ctrl_c_ends_the_builds(arm64, tmp_path):
    started = tmp_path / "started"
    sleep = f"import time; open(r'{started}', 'w'); time.sleep(900)"
    setup = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {sleep!r}])"
    folder = project(tmp_path, **{"setup.py": setup})
    with start_woa("wheel", "build", folder, *arm64, "-o", tmp_path / "out") as running:
        assert soon(started.exists, 300)
        running.send_signal(signal.SIGINT)
        running.communicate(timeout=60)
    assert running.returncode == 130 and soon(lambda: not processes_with(str(started)))


def test_a_dry_run_touches_nothing(tmp_path, home):
    folder, python = project(tmp_path), ("--python-root", arm64_python())
    before = sorted(folder.rglob("*"))
    plan = woa("wheel", "build", *python, "--dry-run", "--test-command", "pytest", cwd=folder).out
    assert re.findall(r"== Python 3.14: (\w+)", plan) == ["sources", "build", "test", "deliver"]
    assert sorted(folder.rglob("*")) == before and not list(home.rglob("*"))


def test_the_manifest_a_second_run_and_a_failed_one(tmp_path, shared_home):
    folder, count = project(tmp_path), tmp_path / "count"
    with (folder / "setup.py").open("a") as setup:
        setup.write(f"open({str(count)!r}, 'a').write('.')")
    command = ("wheel", "build", "--python-root", arm64_python(), "--json")
    (result,) = woa(*command, cwd=folder).json["results"]
    manifest = Path(result["manifest"])
    assert manifest == folder / "dist" / WHEEL.replace(".whl", ".manifest.json")
    assert sha256_of(folder / "dist" / WHEEL) in manifest.read_text()
    runs = count.read_text()

    (folder / "dist" / WHEEL).unlink()
    woa(*command, cwd=folder)
    assert (folder / "dist" / WHEEL).is_file() and count.read_text() == runs

    (folder / "c.c").write_text("#error broken")
    (warning,) = woa(*command, cwd=folder, code=1).json["warnings"]
    assert WHEEL in warning
