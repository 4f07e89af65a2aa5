"""A home whose compiler is set up: what starts quickly, and what is mended."""

import shutil
from pathlib import Path

import pytest

from tests.support.cache import call
from tests.support.cli import woa

pytestmark = pytest.mark.slow
HELLO = '#include <stdio.h>\nint main(void) { puts("hello"); return 7; }\n'


@pytest.fixture(autouse=True)
def sysroot(shared_home, home, tmp_path, monkeypatch):
    """A copy of the shared one, in a home of this test's own."""
    monkeypatch.chdir(tmp_path)
    Path("hello.c").write_text(HELLO)
    woa("cc", "-print-prog-name=cc")
    shared = Path(woa("cc", "-print-file-name=libucrt.a").out.strip()).parents[1]
    (home / "tools").symlink_to(shared_home / "tools")
    shutil.copytree(shared / "lib", home / "cross" / shared.name / "lib")
    monkeypatch.setenv("WOA_HOME", str(home))
    assert woa("cc", "hello.c", "-o", "first.exe").err == ""
    return home / "cross" / shared.name


def incomplete():
    findings = woa("doctor", "--json", code=None).json["findings"]
    return [each["message"] for each in findings if each["id"] == "runtime-incomplete"]


@pytest.mark.parametrize("by", ["woa cc", "the wrapper"])
def test_deleted_files_are_seen_and_built_again(sysroot, home, by):
    (cc,) = home.glob("cross/arm64-*/cc")
    assert incomplete() == []
    for name in ("libucrt.a", "crt2.o", "libkernel32.a"):
        (sysroot / "lib" / name).unlink()
    (sysroot / ".woa-0123abcd.part").mkdir()
    (message,) = incomplete()
    assert "libucrt.a" in message and "crt2.o" in message

    if by == "woa cc":
        assert "Building the C runtime" in woa("cc", "hello.c", "-o", "again.exe").err
    else:
        call(cc, "hello.c", "-o", "again.exe")

    assert Path("again.exe").read_bytes() == Path("first.exe").read_bytes()
    assert incomplete() == []
    assert not list(sysroot.glob(".woa-*"))


def test_only_a_resource_builds_the_resource_compiler(sysroot):
    assert not list(sysroot.glob("resinator*"))
    windres = next(sysroot.parent.glob("arm64-*/windres"))
    assert "GNU windres" in call(windres, "--version")
    assert not list(sysroot.glob("resinator*"))


def test_a_home_that_has_moved_finds_headers_in_any_case(home, tmp_path):
    moved = home.rename(tmp_path / "moved home")
    Path("a.c").write_text("#include <Windows.h>\n#include <Intrin.h>\nint main(void) {}")
    woa("cc", "a.c", env={"WOA_HOME": moved})
