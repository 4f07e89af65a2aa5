"""Each backend builds a folder, and ARM64 Python imports the wheel on the emulator."""

import os
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.arm64_python import arm64_python
from tests.support.cli import woa
from tests.support.wheelhouse import build, built, extension_module, unpack_all, write_project
from tests.support.wine import windows_python, wine_python
from woa.formats.pe import imports_of
from woa.python.model import BuildOptions
from woa.system.files import walk

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("shared_home")]

ANSWER = "const char *where = __FILE__;\nint answer(void) { return VALUE + !*where; }\n"
AS_FOR_MSVC = "int in_both_files;\nstatic long *as_long = &in_both_files;\n"
LIMITED = "#define Py_LIMITED_API 0x030c0000\n"
SETUP = """
from setuptools import Extension, setup
module = Extension("NAME", ["m.c", "answer.c"], py_limited_api=STABLE)
options = {"bdist_wheel": {"py_limited_api": "cp312"}} if STABLE else {}
setup(name="NAME", version="1.0", ext_modules=[module], options=options)
"""
SCIKIT = """
[build-system]
requires = ["scikit-build-core"]
build-backend = "scikit_build_core.build"
[project]
name = "scikit"
version = "1.0"
[[tool.scikit-build.overrides]]
if.platform-system = "win32"
if.python-version = ">=3.14"
cmake.define.BASE = "40"
"""
CMAKE = """
cmake_minimum_required(VERSION 3.18...4.2)
project(scikit C)
find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module)
if(SKBUILD_SABI_VERSION)
  set(stable USE_SABI ${SKBUILD_SABI_VERSION})
endif()
python_add_library(scikit MODULE m.c answer.c WITH_SOABI ${stable})
target_compile_definitions(scikit PRIVATE VALUE=${BASE}+${MORE})
install(TARGETS scikit DESTINATION .)
"""
MESON = """
[build-system]
requires = ["meson-python"]
build-backend = "mesonpy"
[tool.meson-python]
limited-api = true
"""
MYPYC = """
[build-system]
requires = ["hatchling", "hatch-mypyc"]
build-backend = "hatchling.build"
[project]
name = "typed"
version = "1.0"
[tool.hatch.build.targets.wheel.hooks.mypyc]
"""
TYPED = """
import sys

def get() -> int:
    if sys.platform == "win32":
        return 42
    return 0
"""
SEVEN = BuildOptions(environment={"CFLAGS": "-DVALUE=7"})


def setuptools_project(folder, name, *, stable=False, before=""):
    setup = SETUP.replace("NAME", name).replace("STABLE", str(stable))
    files = {"setup.py": setup, "m.c": extension_module(name, before + AS_FOR_MSVC)}
    files["answer.c"] = AS_FOR_MSVC + ANSWER
    return write_project(folder / name, files)


def scikit_project(folder):
    files = {"pyproject.toml": SCIKIT, "CMakeLists.txt": CMAKE, "answer.c": ANSWER}
    return write_project(folder, files | {"m.c": extension_module("scikit")})


def answers(out, *modules, root=None):
    """What each module's get() returns on ARM64 Python."""
    code = "; ".join(f"import {name}; print({name}.get())" for name in modules)
    python = (root or arm64_python()) / "python.exe"
    arguments = ["--device", "emulator", python, "-B", "-E", "-c", code]
    return woa("run", *arguments, cwd=unpack_all(out)).out.split()


def test_two_kinds_of_python_build_at_once_and_the_folder_stays_clean(tmp_path):
    project = setuptools_project(tmp_path / "my é", "plain")
    before = {path: path.stat().st_mtime_ns for path in (project, *walk(project))}
    roots = {"cp314": arm64_python(), "cp314t": arm64_python(free_threaded=True)}
    with ThreadPoolExecutor() as pool:
        wheels = pool.map(
            lambda abi: built(project, tmp_path / abi, python_root=roots[abi], build=SEVEN), roots
        )
    assert [wheel.name for wheel in wheels] == [
        "plain-1.0-cp314-cp314-win_arm64.whl",
        "plain-1.0-cp314-cp314t-win_arm64.whl",
    ]
    assert {path: path.stat().st_mtime_ns for path in (project, *walk(project))} == before
    for abi, root in roots.items():
        assert answers(tmp_path / abi, "plain", root=root) == ["7"]


@pytest.mark.extended
def test_each_backend_gives_a_wheel_of_the_stable_abi(tmp_path):
    meson = "project('mesonic', 'c', version: '1.0')\n"
    meson += "import('python').find_installation(pure: false).extension_module(\n"
    meson += "'mesonic', 'm.c', 'answer.c', limited_api: '3.12', install: true)\n"
    files = {"pyproject.toml": MESON, "meson.build": meson, "m.c": extension_module("mesonic")}
    settings = {"wheel.py-api": "cp312", "cmake.define.MORE": "2"}
    projects = {
        setuptools_project(tmp_path, "stable", stable=True, before=LIMITED): SEVEN,
        write_project(tmp_path / "mesonic", files | {"answer.c": ANSWER}): SEVEN,
        scikit_project(tmp_path / "scikit"): BuildOptions(config_settings=settings),
    }
    out = tmp_path / "out"
    wheels = [built(it, out, python_root=arm64_python(), build=projects[it]) for it in projects]
    assert [wheel.name for wheel in wheels] == [
        "stable-1.0-cp312-abi3-win_arm64.whl",
        "mesonic-1.0-cp314-abi3-win_arm64.whl",
        "scikit-1.0-cp312-abi3-win_arm64.whl",
    ]
    assert answers(out, "stable", "mesonic", "scikit") == ["7", "7", "42"]
    for name in ("stable", "mesonic", "scikit"):
        assert "python3.dll" in imports_of(out / f"site/{name}.pyd")


def test_a_false_claim_to_the_stable_abi_gives_a_wheel_for_one_version(tmp_path):
    project = setuptools_project(tmp_path, "claim", stable=True)
    unstable = "#include <Python.h>\nint answer(void) { return PyGILState_Check(); }"
    write_project(project, {"answer.c": unstable})
    wheel = built(project, tmp_path / "out", python_root=arm64_python())
    assert wheel.name == "claim-1.0-cp314-cp314-win_arm64.whl"


@pytest.mark.extended
def test_wheels_are_the_same_wherever_and_whenever_they_are_built(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    options = {"python_root": arm64_python()}
    options["build"] = BuildOptions(config_settings={"cmake.define.MORE": "2"})
    first = built(scikit_project(tmp_path / "one"), tmp_path / "first", **options)
    umask = os.umask(0o077)
    try:
        second = built(scikit_project(tmp_path / "the other"), tmp_path / "second", **options)
    finally:
        os.umask(umask)
    assert first.name == "scikit-1.0-cp314-cp314-win_arm64.whl"
    assert first.read_bytes() == second.read_bytes()
    times = {member.date_time for member in zipfile.ZipFile(first).infolist()}
    assert times == {(2023, 11, 14, 22, 13, 20)}


@pytest.mark.extended
def test_mypyc_is_built_for_the_python_that_runs_it_and_refused_for_others(tmp_path):
    files = {"pyproject.toml": MYPYC, "typed/__init__.py": "", "typed/core.py": TYPED}
    project = write_project(tmp_path / "typed", files)
    own = f"3.{sys.version_info.minor}"
    built(project, tmp_path / "out", python_root=windows_python(own), platform="win_amd64")
    code = "from typed import core; print(core.__file__[-4:], core.get())"
    said = wine_python("-S", "-c", code, version=own, path=[unpack_all(tmp_path / "out")]).out
    assert said.split() == [".pyd", "42"]
    assert build(project, tmp_path / "out", python="3.10").id == "mypyc-version"
