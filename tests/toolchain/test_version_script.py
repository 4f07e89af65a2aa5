import random
from pathlib import Path

import pytest

from tests.support.cache import call
from tests.support.cli import woa
from woa.formats.pe import exports_of
from woa.toolchain.binutils.version_script import VersionScript

NAMES = ("one", "one_more", "two", "two_more", "other")
CXX = """
extern "C" void inner();
extern "C" void one() { inner(); }
namespace ns { void g() {} }
void f(char *) {}
void f(char **) {}
"""
SCRIPTS = [
    "{ global: one; local: *; };",
    '# note\nA_1 { global: one*; /* two; */ local:*; };\nA_2 { global : "two"; } A_1;',
    "{ global: *; local: *_more; other; };",
    '{ global: extern "C" { two*; }; other; local: two_more; *; };',
    "A { local: one; }; B { two; } A;",
]


@pytest.mark.slow
def test_a_dll_exports_what_a_linux_library_does(shared_home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.c").write_text("".join(f"void {name}(void) {{}}\n" for name in NAMES))
    for script in SCRIPTS:
        (tmp_path / "a.map").write_text(script)
        words = ["-shared", "a.c", "-Wl,--version-script,a.map", "-o"]
        call("gcc", *words, "a.so")
        woa("cc", *words, "a.dll")
        theirs = {name.partition("@")[0] for name in call("nm", "-Dj", "a.so").split()}
        assert {one.name for one in exports_of(tmp_path / "a.dll")} == theirs & {*NAMES}, script


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        "-Wl,--version-script=a.map",
        "-Wl,--version-script=a.map -flto",
        "-Wl,--exclude-libs,ALL",
        "-Wl,--exclude-libs=libother.a:libinner.a",
        "-Wl,--exclude-libs=libother.a",
    ],
)
def test_so_it_does_with_cxx_names_bitcode_and_archives(
    shared_home, tmp_path, monkeypatch, options
):
    monkeypatch.chdir(tmp_path)
    Path("a.cc").write_text(CXX)
    Path("inner.c").write_text("void inner(void) {}")
    Path("a.map").write_text('{ global: extern "C++" { ns::*; "f(char*)"; }; one; local: *; };')
    cc, ar = (woa("cc", f"-print-prog-name={name}").out.strip() for name in ("cc", "ar"))
    for tools, output in ((("gcc", "ar"), "a.so"), ((cc, ar), "a.dll")):
        call(tools[0], "-c", "inner.c")
        call(tools[1], "rcs", "libinner.a", "inner.o")
        call(tools[0], "-shared", "a.cc", "-L.", "-linner", *options.split(), "-o", output)
    theirs = set(call("nm", "-Dj", "--defined-only", "a.so").split())
    assert {one.name for one in exports_of(Path("a.dll"))} == theirs


def test_a_script_with_no_local_part_hides_nothing():
    chance = random.Random(1)
    words = ["{", "}", ";", "global:", "extern", '"C++"', '"', "*", "one", "[", "/*", "#", "\n"]
    for _ in range(500):
        assert not VersionScript(" ".join(chance.choices(words, k=12))).hides("one", "one")
