"""woa works with the oldest release of each dependency that pyproject.toml allows."""

import re
import sys
import tomllib
import zipfile
import zlib
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.support.cache import cached, call, pip
from tests.support.cli import ROOT
from tests.support.pe import pe_bytes
from tests.support.wheelhouse import make_wheel, write_project
from woa.prefix.libraries import Libraries

pytestmark = pytest.mark.slow
FILL = "tests/python/wheelhouse/test_fill.py"
# These have uv resolve and install, and delvewheel add DLLs.
USERS_OF_PROGRAMS = [
    f"{FILL}::test_markers_and_tags_are_the_targets",
    f"{FILL}::test_only_the_host_that_pip_trusts_goes_unchecked",
    f"{FILL}::test_pure_source_needs_no_compiler_and_may_require_more_once_built",
    "tests/scripts/test_floors.py::test_uv_knows_the_variables_that_woa_sets",
    "tests/scripts/test_floors.py::test_delvewheel_takes_woas_options",
]


def python_at_the_floors():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = [line.replace(">=", "==") for line in project["dependencies"]]
    wanted += ["pytest", "pytest-timeout", "trustme", "wheel"]

    def make(folder):
        call(sys.executable, "-m", "venv", "--without-pip", folder)
        pip("--python", folder / "bin/python", "install", "-q", "--only-binary=:all:", *wanted)
        pip("--python", folder / "bin/python", "install", "--no-deps", "-e", ROOT)

    return cached(f"floors-{zlib.crc32(repr([ROOT, wanted]).encode()):08x}", make) / "bin/python"


def assert_pass(*selection, folder):
    options = ["-q", "-p", "no:cacheprovider", "--basetemp", folder]
    said = call(python_at_the_floors(), "-m", "pytest", *options, *selection, cwd=ROOT)
    assert re.search(r"^\d+ passed", said, re.MULTILINE), said


def test_uv_knows_the_variables_that_woa_sets():
    """uv passes over an unknown one in silence."""
    names = re.findall(rb'"(UV_[A-Z_]+)"', (ROOT / "woa/python/resolve/uv.py").read_bytes())
    program = Path(find_uv_bin()).read_bytes()
    assert names and [name for name in names if name not in program] == []


def test_delvewheel_takes_woas_options(tmp_path):
    library = write_project(tmp_path / "library", {"bin/deep.dll": pe_bytes("arm64")})
    files = {"user/m.pyd": pe_bytes("arm64", imports=["deep.dll"])}
    wheel = make_wheel(tmp_path, "user", tag="cp314-cp314-win_arm64", files=files)

    repaired = Libraries((library,)).add_dlls(wheel, tmp_path / "out", tmp_path / "log")

    assert [name for name in zipfile.ZipFile(repaired).namelist() if name.endswith(".dll")]


@pytest.mark.extended
def test_uv_and_delvewheel_know_all_that_woa_asks_of_them(tmp_path):
    assert_pass("-m", "not long", *USERS_OF_PROGRAMS, folder=tmp_path)


@pytest.mark.long
def test_the_quick_tests_pass(tmp_path):
    assert_pass("-m", "not slow and not extended and not long", folder=tmp_path)
