"""Real builds that fail, each for another cause."""

import pytest

from tests.support.arm64_python import arm64_python
from tests.support.wheelhouse import build, write_project
from woa.wheelhouse.advice import advice_for
from woa.wheelhouse.target import PythonTarget

SETUP = "from setuptools import Extension, setup\n"
SETUP += "setup(name='bad', ext_modules=[Extension('bad', ['a.c'], libraries=LIBRARIES)])"
SCIKIT = '[build-system]\nrequires = ["scikit-build-core"]\n'
SCIKIT += 'build-backend = "scikit_build_core.build"\n[project]\nname = "bad"\nversion = "1"'
CMAKE = "cmake_minimum_required(VERSION 3.18)\nproject(bad NONE)\n"
MESON = '[build-system]\nrequires = ["meson-python"]\nbuild-backend = "mesonpy"'


def compiling(code, libraries=()):
    return {"setup.py": SETUP.replace("LIBRARIES", repr(list(libraries))), "a.c": code}


def with_meson(line):
    return {"pyproject.toml": MESON, "meson.build": f"project('bad', 'c', version: '1')\n{line}"}


FAILURES = [
    (compiling("#include <yaml.h>"), "needs-library", "yaml.h"),
    (compiling("#include <sys/epoll.h>"), "not-for-windows", "POSIX"),
    (compiling("#include <immintrin.h>"), "x86-only", "x86"),
    (compiling("#include <Python.h>\nvoid f() { PyEval_CallObject(0, 0); }"), "python-api", "3.14"),
    (compiling("int f() { return 1 }"), "compile-error", "--patches"),
    ({"setup.py": "import toolz"}, "build-requirements", "toolz"),
]
RARER = [
    (compiling("", ["gmp"]), "needs-library", "gmp"),
    (compiling("#include <atlbase.h>"), "needs-msvc", "Visual Studio"),
    (compiling("int g(); int f() { return g(); }"), "undefined-symbol", "LDFLAGS"),
    ({"setup.py": "raise SystemExit('no')"}, "build-failed", "--patches"),
    (
        {"pyproject.toml": SCIKIT, "CMakeLists.txt": CMAKE + "find_package(Eigen3 REQUIRED)"},
        "needs-library",
        "Eigen3",
    ),
    (
        {"pyproject.toml": SCIKIT, "CMakeLists.txt": CMAKE + "find_package(LibXml2 REQUIRED)"},
        "needs-library",
        "LibXml2",
    ),
    (with_meson("dependency('libpq')"), "needs-library", "libpq"),
    (with_meson("add_languages('fortran')"), "needs-fortran", "Fortran"),
    (with_meson("meson.get_compiler('c').run('int main() {}')"), "runs-what-it-builds", "-C"),
]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "id", "said"),
    [*FAILURES, *(pytest.param(*case, marks=pytest.mark.long) for case in RARER)],
)
def test_the_advice_fits_the_cause(tmp_path, shared_home, files, id, said):
    project = write_project(tmp_path / "bad", files)
    failure = build(project, tmp_path / "out", python_root=arm64_python())
    assert (failure.id, said in failure.fix) == (id, True), failure
    assert ("Visual Studio" in failure.fix) == (id == "needs-msvc")


@pytest.mark.slow
@pytest.mark.parametrize(
    "system",
    [
        'requires = ["maturin>=1"]\nbuild-backend = "maturin"',
        'requires = ["setuptools", "Setuptools_Rust >= 1.0"]',
    ],
)
def test_rust_is_refused_before_anything_is_fetched_or_run(tmp_path, home, system):
    project = write_project(tmp_path / "rusty", {"pyproject.toml": f"[build-system]\n{system}"})
    failure = build(project, tmp_path / "out", python="3.14")
    assert (failure.id, failure.log) == ("needs-rust", None)
    assert not (home / "wheelhouse/uv").exists()


def test_a_linkers_error_is_not_blamed_on_the_script():
    said = "lld-link: error: duplicate symbol: counter"
    assert advice_for(said, None, "bad", PythonTarget(14, "win_arm64")).id == "compile-error"


def test_a_warning_further_up_the_log_does_not_decide(tmp_path):
    log = tmp_path / "build.log"
    log.write_text(
        "-- Could NOT find OpenMP (missing: X)\n-- Configuring done\na.c:1:1: error: x\n"
    )
    cause = advice_for("a.c:1:1: error: x", log, "bad", PythonTarget(14, "win_arm64"))
    assert cause.id == "compile-error"
