"""Installed files that describe a library keep no path of this machine."""

import pytest

from tests.support.cache import call
from woa.builders.choose import load_project
from woa.errors import WoaError
from woa.prefix.relocation import relocated
from woa.system.files import write_file
from woa.system.host import this_host


@pytest.fixture
def relocate(tmp_path, home):
    write_file(tmp_path / "woa.toml", "[cmake]")
    workspace = load_project(str(tmp_path), this_host()).workspace

    def relocate(name, text):
        text = text.replace("WORK", str(workspace.root)).replace("HOME", str(home))
        write_file(tmp_path / name, text)
        return relocated(name, tmp_path / name, workspace, ["lib/libown.a"]) or text

    return relocate


@pytest.mark.parametrize(
    ("suffix", "before", "after"),
    [
        ("pc", "prefix=/woa\r\nlibdir=C:/woa/lib", "prefix=@\r\nlibdir=@/lib"),
        ("cmake", '"/woa/a;/woa/b;$<LINK_ONLY:/woa/c>"', '"@/a;@/b;$<LINK_ONLY:@/c>"'),
        ("pc", "Libs: -LWORK/destdir/woa/lib -LWORK/uses/lib", "Libs: -L@/lib -L@/lib"),
        ("pc", "URL: https://woa/x /home/woa /woad ${a}/woa", None),
        ("pc", "Libs: -LHOME/cross/s/lib -la HOME/cross/s/lib/libws2_32.a", "Libs:  -la -lws2_32"),
        ("cmake", '"HOME/cross/s/lib/libm.a;WORK/build/x/libown.a"', '"m;@/lib/libown.a"'),
        ("cmake", 'set(A_COMPILER "HOME/cross/bin/cc")', 'set(A_COMPILER "cc")'),
    ],
)
def test_a_description_follows_its_folder(relocate, suffix, before, after):
    own_folder = {"pc": "${pcfiledir}/..", "cmake": "${CMAKE_CURRENT_LIST_DIR}/.."}[suffix]
    assert relocate(f"lib/a.{suffix}", before) == (after or before).replace("@", own_folder)


def test_a_library_that_stays_in_the_build_folder_is_an_error(relocate):
    with pytest.raises(WoaError) as raised:
        relocate("lib/a.pc", "Libs: WORK/build/libforgotten.a")
    assert raised.value.id == "not-installed"


def test_a_config_script_answers_for_the_folder_that_it_is_in(relocate, tmp_path):
    script = """\
#! /bin/sh
# It's a comment.
prefix='/woa'
libdir=/woa/lib
echo "$prefix|$libdir|it's in /woa/include"
echo 'HOME/cross/bin/cc' " '--prefix=/woa' 'LDFLAGS=-LWORK/uses/lib'"
"""
    moved = tmp_path / "else where"
    write_file(moved / "bin/a-config", relocate("bin/a-config", script))
    assert call("sh", "a-config", cwd=moved / "bin").replace(str(moved), "@").splitlines() == [
        "@|@/lib|it's in @/include",
        "cc  '--prefix=@' 'LDFLAGS=-L@/lib'",
    ]


def test_another_script_names_the_neutral_prefix(relocate):
    script = '#!/usr/bin/env perl\nmy $dir = "%s/ssl";\n'
    assert relocate("bin/c_rehash", script % "WORK/destdir/woa") == script % "/woa"
