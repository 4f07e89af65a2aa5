import random

import pytest

from tests.support.cache import call
from tests.support.cli import woa
from woa.formats.pe import exports_of
from woa.toolchain.binutils.version_script import VersionScript

NAMES = ("one", "one_more", "two", "two_more", "other")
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


def test_cxx_names_stay_if_the_script_wants_some():
    script = VersionScript('{ global: extern "C++" { ns::*; "f(int)"; }; one; local: *; };')
    assert [script.hides(name) for name in ("_ZN2ns1fEv", "one", "two")] == [False, False, True]


def test_a_script_with_no_local_part_hides_nothing():
    chance = random.Random(1)
    words = ["{", "}", ";", "global:", "extern", '"C++"', '"', "*", "one", "[", "/*", "#", "\n"]
    for _ in range(500):
        assert not VersionScript(" ".join(chance.choices(words, k=12))).hides("one")
