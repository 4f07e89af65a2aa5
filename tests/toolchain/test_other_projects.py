"""Libraries that others wrote, built unmodified, with their own tests on the emulator.

docs/verified.md gives the counts that are asserted here.
"""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.cache import call
from tests.support.cli import woa
from tests.support.cross import export
from tests.support.debian_sources import upstream_source

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("shared_home")]
WOA = shlex.join([sys.executable, "-m", "woa"])
PROGRAMS = Path(__file__).with_name("programs")
GOOGLETEST_PROGRAMS = ("gtest_unittest", "googletest-filepath-test", "googletest-port-test")


def test_zlib_through_configure_and_make(tmp_path):
    tree = shutil.copytree(upstream_source("zlib"), tmp_path / "zlib")
    env = os.environ | {"CHOST": "aarch64-w64-mingw32"}
    for name in ("cc", "ar", "ranlib"):
        env[name.upper()] = woa("cc", f"-print-prog-name={name}").out.strip()

    call("./configure", "--static", cwd=tree, env=env)
    said = call("make", "test", f"QEMU_RUN={WOA} run", cwd=tree)

    assert re.findall(r"\*\*\* (.*) \*\*\*", said) == ["zlib test OK", "zlib 64-bit test OK"]


@pytest.mark.long
def test_googletest_through_cmake(tmp_path):
    file, build = export("cmake", tmp_path / "the toolchain"), tmp_path / "the build"
    settings = [f"-DCMAKE_TOOLCHAIN_FILE={file}", "-Dgtest_build_tests=ON", "-DBUILD_GMOCK=OFF"]

    call("cmake", "-S", upstream_source("googletest"), "-B", build, "-G", "Ninja", *settings)
    call("cmake", "--build", build, "--target", *GOOGLETEST_PROGRAMS)
    said = call("ctest", "--test-dir", build, "-V", "-R", f"^({'|'.join(GOOGLETEST_PROGRAMS)})$")

    assert set(re.findall(r"\[  PASSED  \] (\d+) tests", said)) == {"433", "93", "67"}


@pytest.mark.long
def test_jsoncpp_as_a_dll_through_meson(tmp_path):
    file, build = export("meson", tmp_path / "the toolchain"), tmp_path / "the build"
    meson = [sys.executable, "-m", "mesonbuild.mesonmain"]
    settings = ["--cross-file", file, "--buildtype=plain"]

    call(*meson, "setup", build, upstream_source("libjsoncpp"), *settings)
    said = call(*meson, "test", "-C", build, "-v", "-t10", "unittest_jsoncpp_test")

    assert "All 120 tests passed" in said
    assert list(build.glob("*jsoncpp*.dll"))


def test_abseil_finds_the_local_time_zone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    abseil = upstream_source("abseil", "trixie")
    monkeypatch.delenv("TZ", raising=False)
    monkeypatch.setenv("TZDIR", str(abseil / "absl/time/internal/cctz/testdata/zoneinfo"))
    woa("c++", "-c", f"-I{abseil}", PROGRAMS / "time_zone.cc")

    woa("c++", "time_zone.o")
    assert woa("run", "a.exe", env={"TZ": "Asia/Tokyo"}).out.split() == ["Asia/Tokyo", "32400"]

    woa("cc", "-shared", PROGRAMS / "calendar.c", "-lruntimeobject", "-o", "calendar.dll")
    woa("c++", "time_zone.o", PROGRAMS / "calendar.manifest")
    assert woa("run", "a.exe").out.split() == ["Asia/Kathmandu", "20700"]
