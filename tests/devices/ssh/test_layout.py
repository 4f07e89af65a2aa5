from pathlib import PureWindowsPath

import pytest

from tests.support.pe import pe_bytes
from woa.devices.device import Launch
from woa.devices.ssh.layout import Layout
from woa.errors import UsageError
from woa.system.files import write_file

RUN = PureWindowsPath(r"C:\run")


def places(launch):
    return {place.relative_to(RUN).as_posix() for place in Layout(launch, RUN).files}


@pytest.fixture
def program(tmp_path):
    write_file(tmp_path / "out/p", pe_bytes(imports=["Used.dll"], dll=False))
    for name in ("used.dll", "plugin.DLL", "notes.txt"):
        write_file(tmp_path / "out" / name, pe_bytes())
    (tmp_path / "work").mkdir()
    return tmp_path / "out/p"


def test_a_program_takes_the_dlls_beside_it(program, tmp_path):
    launch = Launch(program, cwd=tmp_path / "work")
    assert places(launch) == {"bin/p.exe", "bin/used.dll", "bin/plugin.DLL"}


def test_a_runfile_takes_only_what_it_imports_from_the_build_folder(program, tmp_path):
    link = tmp_path / "work/p.exe"
    link.symlink_to(program)
    assert places(Launch(link, cwd=link.parent, data=[link])) == {"w/p.exe", "w/used.dll"}


def test_links_to_folders_are_followed_unless_they_loop(program, tmp_path):
    work = tmp_path / "work"
    write_file(tmp_path / "tree/file", "")
    for name, target in (("tree", "../tree"), ("loop", "."), ("up", ".."), ("dangling", "nothing")):
        (work / name).symlink_to(target)
    found = places(Launch(program, cwd=work, data=[work]))
    assert {name for name in found if name.startswith("w/work")} == {"w/work/tree/file"}


@pytest.mark.parametrize(
    ("names", "said"),
    [(["a:b"], "does not allow"), (["..\\up"], "does not allow"), (["a", "A"], "the same file")],
)
def test_names_that_windows_would_change_are_refused(names, said, program, tmp_path):
    for name in names:
        (tmp_path / "work" / name).touch()
    with pytest.raises(UsageError, match=said):
        places(Launch(program, cwd=tmp_path, data=[tmp_path / "work"]))


def test_under_sync_absolute_paths_lead_to_the_same_files(program, tmp_path):
    data = program.with_name("notes.txt")
    others = ["/c", "/dev/null", "/no/such/folder", "a=b", f"{tmp_path}/*", "/a/" + "b" * 5000]
    words = [str(data), f"--out={tmp_path}/work/../out/new", f"{tmp_path}/work/", *others]
    launch = Launch(program, words, cwd=tmp_path / "work", sync=True)

    layout = Layout(launch, RUN)

    moved = ["C:/run/w/out/notes.txt", "--out=C:/run/w/out/new", "C:/run/w/work/"]
    assert layout.arguments == moved + others
    assert layout.files[RUN / "w/out/notes.txt"] == data
    names = ["OUT/Notes.txt", "out/new", "work/a/b", "out/other", "out/used.dll"]
    back = [layout.way_back(PureWindowsPath(name)) for name in names]
    assert back == [data, tmp_path / "out/new", tmp_path / "work/a/b", None, None]
    assert Layout(Launch(program, words, cwd=tmp_path), RUN).arguments == words


def test_under_sync_a_named_folder_travels_unless_it_holds_the_build_or_the_home(
    program, tmp_path, monkeypatch
):
    for name in ("cases/one", "home/.ssh/key", "work/object"):
        write_file(tmp_path / name, "")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    words = [f"--in={tmp_path / name}" for name in ("cases", "home", "work", ".")]
    found = places(Launch(program, words, cwd=tmp_path / "work", sync=True))
    assert [name.rpartition("/")[2] for name in found if "/out/" not in name] == ["one"]


@pytest.mark.parametrize("sync", [True, False])
def test_under_sync_a_folder_travels_by_a_relative_path_too(sync, program, tmp_path):
    for name in ("cases/one", "work/imports/two", "work/object"):
        write_file(tmp_path / name, "")
    words = ["--in=../cases", "imports", ".", "..", "", "a\0b", "b" * 5000]
    found = places(Launch(program, words, cwd=tmp_path / "work", sync=sync))
    sent = {name.rpartition("/")[2] for name in found} & {"one", "two", "object"}
    assert sent == ({"one", "two"} if sync else set())
