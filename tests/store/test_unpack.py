import io
import os
import random
import shutil
import sys
import tarfile
import zipfile
from contextlib import suppress

import py7zr
import pytest

from tests.support.cache import call
from tests.support.pinned import HardLink, Program, Symlink, tar_of, zip_of
from woa.errors import WoaError
from woa.store import members
from woa.store.members import BadArchive
from woa.store.unpack import unpack
from woa.system.files import remove, walk

TEXT = b"".join(b"line %d\n" % number for number in range(2000))
TREE = {
    "top/bin/run": Program(b"#!/bin/sh\n"),
    "top/döc s.txt": TEXT,
    "top/run": Symlink("bin/run"),
}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "deep" / "out"


@pytest.fixture
def unpacked(tmp_path, out):
    def unpack_bytes(data):
        (tmp_path / "archive").write_bytes(data)
        unpack(tmp_path / "archive", out)
        return out

    return unpack_bytes


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "tree").mkdir()
    call("sh", "-c", "mkdir -p top/bin top/empty; ln -s bin/run top/run", cwd=tmp_path / "tree")
    (tmp_path / "tree/top/döc s.txt").write_bytes(TEXT)
    (tmp_path / "tree/top/bin/run").write_bytes(b"#!/bin/sh\n")
    (tmp_path / "tree/top/bin/run").chmod(0o755)
    return tmp_path / "tree"


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): (
            os.readlink(path)
            if path.is_symlink()
            else (path.read_bytes(), os.access(path, os.X_OK))
        )
        for path in walk(folder)
    }


def seven_zip_of(names):
    buffer = io.BytesIO()
    with py7zr.SevenZipFile(buffer, "w") as archive:
        for index, name in enumerate(names):
            archive.writestr(TEXT, f"file{index}")
            # py7zr checks the names that it is given.
            archive.header.files_info.files[-1]["filename"] = name
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("command", "needs_7z"),
    [
        ("zip -qry ../a.zip top", False),
        ("tar -cf ../a.tar ./top", False),
        ("tar -czf ../a.tar.gz .", False),
        ("tar -cjf ../a.tar.bz2 top", False),
        ("tar -cJf ../a.tar.xz top", False),
        ("tar --zstd -cf ../a.tar.zst top", False),
        ("tar -c top | pzstd -q -o ../a.tar.zst", False),
        ("7z a -snl ../a.7z top", False),
        (
            "7z a -snl ../b.7z top && printf 'MZ7z\\274\\257\\047\\034' | cat - ../b.7z >../a.exe",
            False,
        ),
        ("7z a -snl -mf=BCJ2 ../a.7z top", True),
        ("7z a -snl -mm=Deflate64 ../a.zip top", True),
    ],
)
def test_what_real_archivers_pack_comes_out_the_same(tree, out, monkeypatch, command, needs_7z):
    call("sh", "-c", command, cwd=tree)
    archive = next(tree.parent.glob("a.*"))
    with monkeypatch.context() as without_7z:
        without_7z.setenv("PATH", "")
        if needs_7z:
            with pytest.raises(WoaError, match="only a 7z program reads"):
                unpack(archive, tree.parent / "refused")
        else:
            unpack(archive, out)
    if needs_7z:
        unpack(archive, out)
    assert contents(out) == contents(tree)
    assert (out / "top/empty").is_dir()
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize("stub", [b"", b"MZ" + bytes(100)])
def test_without_py7zr_a_7z_program_serves_or_is_asked_for(tree, out, monkeypatch, stub):
    call("7z", "a", "-snl", "../a.7z", "top", cwd=tree)
    archive = tree.parent / "archive"
    archive.write_bytes(stub + (tree.parent / "a.7z").read_bytes())
    monkeypatch.setitem(sys.modules, "py7zr", None)
    with monkeypatch.context() as without_7z:
        without_7z.setenv("PATH", "")
        with pytest.raises(WoaError) as caught:
            unpack(archive, tree.parent / "refused")
    assert caught.value.id == "tool-missing"
    unpack(archive, out)
    assert contents(out) == contents(tree)


@pytest.mark.slow
def test_an_nsis_installer_is_unpacked_without_running_it(tree, out):
    (tree / "a.nsi").write_text(
        'Unicode true\nSetCompressor /SOLID lzma\nOutFile a.exe\nInstallDir "C:\\a"\n'
        'Section\nSetOutPath "$INSTDIR\\bin"\nFile top/bin/run\nSectionEnd\n'
    )
    call("makensis", "a.nsi", cwd=tree)
    unpack(tree / "a.exe", out)
    assert (out / "bin/run").read_bytes() == b"#!/bin/sh\n"


@pytest.mark.parametrize("options", ["a.zip", "a.7z", "-mhe a.7z"])
def test_a_password_is_not_asked_for(tree, out, options):
    call("7z", "a", "-psecret", *options.split(), "top", cwd=tree)
    with pytest.raises(BadArchive, match="needs a password"):
        unpack(next(tree.glob("a.*")), out)


def test_nuget_names_are_decoded_and_no_others(unpacked, out):
    package = {"[Content_Types].xml": b"", "a.nuspec": b"", "tools/c%2B%2B%20x.h": b""}
    assert (unpacked(zip_of(package)) / "tools/c++ x.h").is_file()
    remove(out)
    assert (unpacked(zip_of({"100%25": b""})) / "100%25").is_file()


def test_backslashes_from_windows_archivers_separate_folders(unpacked):
    assert (unpacked(zip_of({"a\\": b"", "a\\b.txt": b"b"})) / "a/b.txt").read_bytes() == b"b"


def test_hard_links_are_kept_and_set_user_id_is_not(unpacked):
    out = unpacked(tar_of({"a": Program(b"a"), "d/b": HardLink("a")}))
    assert (out / "d/b").read_bytes() == b"a"
    assert (out / "a").stat().st_mode & 0o7777 == 0o755


@pytest.mark.parametrize("pack", [zip_of, tar_of, seven_zip_of])
@pytest.mark.parametrize("name", ["../x", "a/../../x", "..\\x", "C:x", "C:\\x", "{tmp}/x"])
def test_a_name_that_escapes_is_refused(unpacked, tmp_path, pack, name):
    with pytest.raises(BadArchive, match="leads outside"):
        unpacked(pack({"fine": b"", name.format(tmp=tmp_path): b"x"}))
    assert not list(tmp_path.rglob("x"))


@pytest.mark.parametrize("pack", [zip_of, tar_of])
@pytest.mark.parametrize(
    "links",
    [
        {"a": Symlink("..")},
        {"a": Symlink("../out")},
        {"a": Symlink("/")},
        {"a": Symlink(".."), "a/x": b"x"},
        {"a": Symlink("."), "b": Symlink("a/..")},
        {"a": Symlink("."), "a/b": Symlink(".."), "a/b/x": b"x"},
        {"a": Symlink("b"), "b": Symlink("a")},
        {".": Symlink("a")},
    ],
)
def test_a_link_that_escapes_or_loops_is_refused(unpacked, out, pack, links):
    with pytest.raises(BadArchive):
        unpacked(pack(links))
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize("target", ["../../archive", "missing"])
def test_a_hard_link_must_name_a_member(unpacked, target):
    with pytest.raises(BadArchive):
        unpacked(tar_of({"a": HardLink(target)}))


@pytest.mark.slow
@pytest.mark.parametrize("method", ["-mf=off", "-mf=BCJ2"])
@pytest.mark.parametrize("rename", ["top/döc s.txt|../x", "top/döc s.txt|top/up/x", "top/run|r"])
def test_7z_members_stay_inside_with_either_unpacker(tree, out, method, rename):
    (tree / "top/up").symlink_to("../..")
    call("7z", "a", "-snl", method, "a.7z", "top", cwd=tree)
    call("7z", "rn", "a.7z", *rename.split("|"), cwd=tree)
    with pytest.raises(BadArchive):
        unpack(tree / "a.7z", out)
    assert list(out.parent.iterdir()) == [out]


def test_a_pipe_is_refused(unpacked):
    pipe = tarfile.TarInfo("pipe")
    pipe.type = tarfile.FIFOTYPE
    with pytest.raises(BadArchive, match="a device or a pipe"):
        unpacked(pipe.tobuf() + bytes(1024))


def test_one_name_for_a_file_and_a_folder_is_refused(unpacked):
    with pytest.raises(BadArchive, match="both as a file and as a folder"):
        unpacked(zip_of({"a": b"", "a/b": b""}))


@pytest.mark.parametrize("ending", [b"", b"\1" * 1024])
def test_a_tar_that_breaks_off_between_members_is_refused(unpacked, ending):
    with pytest.raises(BadArchive, match="damaged"):
        unpacked(tar_of({"a": b"a", "b": b"b"})[:1024] + ending)


def test_what_follows_a_tars_end_is_ignored(unpacked):
    assert contents(unpacked(tar_of({"a": b"a"}) + b"a signature")) == {"a": (b"a", False)}


def test_on_windows_links_become_copies(unpacked, monkeypatch):
    monkeypatch.setattr(members, "_WINDOWS", True)
    links = {"e": "d", "d/c": "b", "d/b": "a", "d/up": "..", "dangling": "missing"}
    out = unpacked(tar_of({"d/a": b"a"} | {name: Symlink(to) for name, to in links.items()}))
    assert contents(out) == {f"{d}/{name}": (b"a", False) for d in "de" for name in "abc"}


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["zip", "lzma zip", "gz", "xz", "bz2", "7z"])
def test_damage_is_refused_or_harmless(unpacked, out, monkeypatch, kind):
    monkeypatch.setenv("PATH", "")
    packers = {
        "zip": lambda: zip_of(TREE),
        "lzma zip": lambda: zip_of(TREE, zipfile.ZIP_LZMA),
        "7z": lambda: seven_zip_of(["top/a", "top/b"]),
    }
    data = packers.get(kind, lambda: tar_of(TREE, kind))()
    chance, refused = random.Random(kind), 0
    whole = {path.read_bytes() for path in walk(unpacked(data))}
    for _ in range(30):
        shutil.rmtree(out, ignore_errors=True)
        at = chance.choice([chance.randrange(len(data)), len(data) - chance.randrange(1, 200)])
        rest = chance.choice([b"", bytes([data[at] ^ 0x55]) + data[at + 1 :]])
        refused += 1
        with suppress(BadArchive, WoaError):
            found = {path.read_bytes() for path in walk(unpacked(data[:at] + rest))}
            assert found - {b"bin/run"} == whole
            refused -= 1
    assert refused > 15
