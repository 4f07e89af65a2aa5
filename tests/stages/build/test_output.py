"""What `woa build -o` does to the output folder."""

import json
import random
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.cache import call
from tests.support.cli import woa_here
from tests.support.pe import library_bytes, pe_bytes
from woa.builders.choose import load_project
from woa.engine.folders import files_in
from woa.prefix.dlls import with_dlls
from woa.system.files import remove, write_file
from woa.system.host import this_host

_COPY = "import shutil, sys; shutil.copytree(sys.argv[1], sys.argv[2], symlinks=True)"
OUT = Path("dist")


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def prepare(files, name="app", more=""):
    """Write a recipe that installs these files. A path stands for a link to it."""
    command = [sys.executable, "-c", _COPY, "files", "{prefix}"]
    recipe = f"stages.preflight = []\nbuild.commands = {json.dumps([command])}\n{more}"
    write_file(Path(name, "woa.toml"), recipe)
    remove(Path(name, "files"))
    Path(name, "files").mkdir()
    for path, content in files.items():
        if isinstance(content, Path):
            Path(name, "files", path).symlink_to(content)
        else:
            write_file(Path(name, "files", path), content)


def build(files, name="app", code=0, more=""):
    prepare(files, name, more)
    return woa_here("build", name, "--json", code=code).json


def contents(folder=OUT):
    return {name: path.read_text() for name, path in files_in(folder).items()}


def test_stale_files_go_even_after_clean_and_the_users_stay():
    build({"a": "1", "deep/er/b": "2", "mixed/c": "3", "edited": "4"})
    write_file(OUT / "mixed/mine", "mine")
    write_file(OUT / "edited", "by me")
    woa_here("clean", "app")
    build({"a": "new"})
    assert contents() == {"a": "new", "mixed/mine": "mine", "edited": "by me"}
    assert not (OUT / "deep").exists()


def test_the_users_files_in_the_way_are_kept_under_another_name():
    for name in ("a", "a.orig", "folder", "file/mine"):
        write_file(OUT / name, f"my {name}")
    warnings = build({"a": "1", "folder/b": "2", "file": "3"})["warnings"]
    assert contents() == {
        "a": "1",
        "folder/b": "2",
        "file": "3",
        "a.orig": "my a.orig",
        "a.orig1": "my a",
        "folder.orig": "my folder",
        "file.orig/mine": "my file/mine",
    }
    assert len([warning for warning in warnings if ".orig" in warning]) == 3


def test_a_file_of_the_users_stays_theirs_though_the_same_is_installed():
    write_file(OUT / "include/a.h", "source")
    build({"include/a.h": "source", "b": "1"})
    build({"b": "1"})
    assert contents() == {"include/a.h": "source", "b": "1"}


def test_recipes_may_share_the_folder():
    build({"one": "1", "both": "b"}, "one")
    build({"two": "2", "both": "b"}, "two")
    build({"one": "3"}, "one")
    assert contents() == {"one": "3", "two": "2", "both": "b"}


@pytest.mark.parametrize("name", ["bin/util.dll", "bin/UTIL.dll", "LICENSE"])
@pytest.mark.parametrize("is_moved", [False, True])
def test_another_recipes_file_is_not_replaced(name, is_moved):
    build({"bin/util.dll": pe_bytes(exports=["one"]), "LICENSE": "one"}, "one")
    build({"old": "2"}, "two")
    out = OUT.rename("moved") if is_moved else OUT
    before = {name: path.read_bytes() for name, path in files_in(out).items()}
    prepare({"a": "2", name: pe_bytes(exports=["one", "two"])}, "two")
    assert woa_here("build", "two", "-o", out, "--json", code=1).error_id == "output-conflict"
    assert {name: path.read_bytes() for name, path in files_in(out).items()} == before
    remove(out / name.replace("UTIL", "util"))
    woa_here("build", "two", "-o", out)


def test_a_dll_of_the_users_stays_while_their_program_needs_it():
    write_file(OUT / "mine.exe", pe_bytes(imports=["UTIL.dll"], dll=False))
    write_file(OUT / "util.dll", pe_bytes(exports=["mine"]))
    assert build({"util.dll": pe_bytes()}, code=1)["error"]["id"] == "output-conflict"
    assert set(files_in(OUT)) == {"mine.exe", "util.dll"}


@pytest.mark.slow
def test_a_library_that_two_recipes_use_may_grow_but_not_shrink():
    def build_with(exports, name, code=0):
        prepare({"bin/z.dll": pe_bytes(exports=["function", *exports])}, "z")
        program = {f"bin/{name}.exe": pe_bytes(imports=["z.dll"], dll=False)}
        return build(program, name, code, 'uses = ["../z"]')

    build_with(["a"], "one")
    build_with(["a"], "two")
    build_with(["a", "b"], "one")
    assert build_with(["b"], "one", code=1)["error"]["id"] == "output-conflict"


def test_an_import_library_gets_msvcs_name_too():
    a, b = library_bytes("arm64"), library_bytes("arm64", "arm64")
    build({"lib/liba.dll.a": a, "b.dll.a": a, "lib/libown.dll.a": a, "lib/Own.lib": b})
    libraries = {name: path.read_bytes() for name, path in files_in(OUT).items()}
    assert {name: data for name, data in libraries.items() if name.endswith(".lib")} == {
        "lib/a.lib": a,
        "b.lib": a,
        "lib/Own.lib": b,
    }


def test_any_series_of_builds_leaves_the_last_ones_files():
    rng = random.Random(14)
    for _ in range(12):
        names = [rng.choice([top, f"{top}/x", f"{top}/x/y"]) for top in rng.sample("abcd", 3)]
        files = {name: rng.choice("12") for name in names}
        build(files)
        assert contents() == files


def test_the_first_releases_files_are_known_from_its_workspace():
    prepare({})
    root = Path(load_project("app", this_host()).workspace.root)
    for folder in (OUT, root / "installed/woa"):
        write_file(folder / "a", "old")
        write_file(folder / "stale", "old")
    build({"a": "new"})
    assert contents() == {"a": "new"}


def test_a_folder_that_would_not_load_is_not_handed_over():
    build({"bin/a.exe": pe_bytes(dll=False)})
    write_file(OUT / "my-tool.exe", pe_bytes("x64", dll=False))
    build({"bin/b.exe": pe_bytes(dll=False)})
    failed = build({"bin/c.exe": pe_bytes(imports=["absent.dll"], dll=False)}, code=1)
    assert [finding["id"] for finding in failed["findings"]] == ["missing-dll"]
    assert set(files_in(OUT)) == {"bin/b.exe", "my-tool.exe"}


def test_only_the_dlls_that_are_imported_go_beside_the_programs():
    def written(folder, binaries):
        for name, content in binaries.items():
            write_file(Path(folder, name), content)
        return files_in(Path(folder))

    used = {name: pe_bytes() for name in ("deep.dll", "late.dll", "codec.dll", "unused.dll")}
    used = written("used", {**used, "Z.dll": pe_bytes(imports=["deep.dll", "z.dll"])})
    library = {"lib/own.dll": pe_bytes(imports=["z.DLL"])}
    assert set(with_dlls(written("library", library), used)) == {
        *("lib/own.dll", "lib/Z.dll", "lib/deep.dll")
    }
    program = pe_bytes(imports=["own.dll", "kernel32.dll"], delayed=["late.dll"], dll=False)
    plug_in = pe_bytes(imports=["codec.dll"])
    own = written("app", {**library, "bin/a.exe": program, "plug-ins/p.dll": plug_in})
    added = with_dlls(own, used).keys() - own.keys()
    assert added == {f"bin/{name}.dll" for name in ("own", "Z", "deep", "late", "codec")}


def test_links_become_copies():
    links = {"near": Path("real/a"), "far": Path("/woa/real/a"), "alias": Path("real")}
    build({"real/a": "1", "real/loop": Path("."), "nowhere": Path("x"), "lib.la": "", **links})
    assert contents() == dict.fromkeys(["real/a", "near", "far", "alias/a"], "1")


@pytest.mark.slow
def test_pkg_config_follows_the_folder_when_it_moves(tmp_path):
    text = "prefix=/woa\nlibdir=/woa/lib\nName: z\nDescription: z\nVersion: 1\n"
    build({"lib/pkgconfig/z.pc": text + "Cflags: -I${prefix}/include\nLibs: -L${libdir} -lz\n"})
    moved = shutil.move(OUT, tmp_path / "moved")
    woa_here("toolchain", "install", "pkgconf")
    pkgconf = Path(woa_here("toolchain", "path", "pkgconf").out.strip(), "pkgconf")
    env = {"PKG_CONFIG_LIBDIR": f"{moved}/lib/pkgconfig"}
    headers, libraries, _ = call(pkgconf, "--cflags", "--libs", "z", env=env).split()
    assert Path(headers[2:]).resolve() == moved / "include"
    assert Path(libraries[2:]).resolve() == moved / "lib"


def test_what_is_installed_outside_the_prefix_keeps_its_path():
    script = "import os, sys; os.makedirs(sys.argv[1]); open(sys.argv[1] + '/a.conf', 'w')"
    commands = json.dumps([[sys.executable, "-c", script, "{prefix}/../etc"]])
    write_file(Path("woa.toml"), f"stages.preflight = []\nbuild.commands = {commands}")
    woa_here("build")
    assert contents() == {"etc/a.conf": ""}


@pytest.mark.slow
def test_a_library_brings_those_that_its_pc_file_names():
    text = "prefix=/woa\nName: n\nDescription: d\nVersion: 1\nLibs: -L${prefix}/lib "
    z = {"lib/pkgconfig/z.pc": text + "-lz", "lib/libz.a": library_bytes("arm64")}
    prepare({**z, "include/z.h": "", "share/man/z.3": ""}, "z")
    own = {"lib/pkgconfig/curl.pc": text + "\nRequires.private: z"}
    build(own, more='uses = ["../z"]')
    assert set(files_in(OUT)) == {*own, *z, "include/z.h"}
