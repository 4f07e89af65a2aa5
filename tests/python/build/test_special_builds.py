"""Cross builds with special needs: numpy's libraries, an optional speed-up, and abi3t."""

import pytest

from tests.python.build.test_backends import answers
from tests.python.build.test_msvc_options import pyproject
from tests.support.arm64_python import arm64_python
from tests.support.cli import woa
from tests.support.wheelhouse import (
    build,
    built,
    extension_module,
    fill,
    unpack_all,
    write_project,
)
from woa.wheels.linking import binaries_in, imported_dlls

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("shared_home")]

NUMPY_SETUP = """
import numpy, pathlib
from setuptools import Extension, setup
include = pathlib.Path(numpy.get_include())
folders = [str(include / "../lib"), str(include / "../../random/lib")]
options = dict(library_dirs=folders, libraries=["npyrandom", "npymath"])
setup(ext_modules=[Extension("user", ["m.c"], [str(include)], **options)])
"""
NUMPY_ANSWER = """
#include <numpy/halffloat.h>
#include <numpy/random/distributions.h>
static double half(void *state) { return 0.5; }
int answer(void) {
    bitgen_t generator = {.next_double = half};
    return random_uniform(&generator, 30, 20) + npy_half_to_double(0x4000);
}
"""
ABI3T_MODULE = """
#include <Python.h>
#if !Py_GIL_DISABLED
#error "with the GIL"
#endif
__declspec(dllexport) int PyModExport_NAME(void) { return Py_IsInitialized(); }
"""
STAND_IN_PYTHON = {
    "include/Python.h": "__declspec(dllimport) int Py_IsInitialized(void);",
    "include/patchlevel.h": '#define PY_VERSION "3.15.0"',
    "dll.c": "__declspec(dllexport) int Py_IsInitialized(void) { return 1; }",
}
ABI3T_PROJECTS = {
    "a": {
        "setup.py": "from setuptools import Extension, setup\n"
        "setup(name='a', version='1', options={'bdist_wheel': {'py_limited_api': 'cp315'}},\n"
        "      ext_modules=[Extension('a', ['m.c'], py_limited_api=True)])"
    },
    "b": {
        "pyproject.toml": pyproject("b", "scikit-build-core", "scikit_build_core.build")
        + '[tool.scikit-build]\nwheel.py-api = "cp315.cp315t"',
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.18...4.2)\nproject(b C)\n"
        "find_package(Python REQUIRED COMPONENTS Interpreter ${SKBUILD_SABI_COMPONENT})\n"
        "python_add_library(b MODULE m.c WITH_SOABI USE_SABI ${SKBUILD_SABI_VERSION})\n"
        "install(TARGETS b DESTINATION .)",
    },
    "c": {
        "pyproject.toml": pyproject("c", "meson-python", "mesonpy")
        + "[tool.meson-python]\nlimited-api = true",
        "meson.build": "project('c', 'c')\nimport('python').find_installation(pure: false)"
        ".extension_module('c', 'm.c', limited_api: '3.15', install: true)",
    },
}


def numpy_user(folder, numpy):
    settings = pyproject("user", f'setuptools", "{numpy}', "setuptools.build_meta")
    files = {"pyproject.toml": settings, "setup.py": NUMPY_SETUP}
    return write_project(folder, files | {"m.c": extension_module("user") + NUMPY_ANSWER})


@pytest.mark.extended
def test_numpys_static_libraries_are_those_of_windows(tmp_path):
    built(numpy_user(tmp_path / "user", "numpy>=2.3"), tmp_path / "out", python_root=arm64_python())
    assert answers(tmp_path / "out", "user") == ["42"]


@pytest.mark.long
def test_a_numpy_without_a_wheel_for_the_target_has_no_libraries(tmp_path):
    project = numpy_user(tmp_path / "user", "numpy==2.2.6")
    assert build(project, tmp_path / "out", python_root=arm64_python()).fix.count("numpy>=2.3") == 1


@pytest.mark.long
def test_charset_normalizer_has_the_extensions_of_its_published_wheel(tmp_path):
    options = {"from_source": ["charset-normalizer"], "python_root": arm64_python()}
    (wheel,) = fill(tmp_path, "charset-normalizer==3.5.3", **options).wheels
    names = [f"charset_normalizer/{name}.cp314-win_arm64.pyd" for name in ("cd", "md")]
    assert binaries_in(wheel.path) == names
    code = "from charset_normalizer import md; print(md.__file__[-4:], md.mess_ratio('plain text'))"
    arguments = [arm64_python() / "python.exe", "-B", "-E", "-c", code]
    said = woa("run", "--device", "emulator", *arguments, cwd=unpack_all(tmp_path)).out
    assert said.split() == [".pyd", "0.0"]


@pytest.mark.long
def test_each_backend_links_an_abi3t_wheel_to_python3t(tmp_path):
    # No registry has a Windows Python 3.15, so these wheels are not imported.
    root = write_project(tmp_path / "python", STAND_IN_PYTHON)
    for name in ("python315t.dll", "python3t.dll"):
        woa("cc", "-shared", "dll.c", "-o", name, cwd=root)
    for name, files in ABI3T_PROJECTS.items():
        project = write_project(
            tmp_path / name, files | {"m.c": ABI3T_MODULE.replace("NAME", name)}
        )
        wheel = built(project, tmp_path / "out", python="3.15t", python_root=root)
        assert wheel.name == f"{name}-1-cp315-abi3.abi3t-win_arm64.whl"
        assert binaries_in(wheel) == [f"{name}.pyd"]
        assert {it for it in imported_dlls(wheel) if "python" in it} == {"python3t.dll"}
