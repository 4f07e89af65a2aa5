import _winapi
import os
import stat
import subprocess
import threading
from pathlib import Path

import pytest

from woa.errors import WoaError
from woa.sources.inventory import take_inventory
from woa.system import files
from woa.system.links import is_link, link_directory


def read_only(path, text="old"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(stat.S_IREAD)
    return path


def test_a_read_only_file_is_replaced(awkward):
    files.write_file(read_only(awkward / "a.txt"), "new")
    assert [path.read_text() for path in awkward.iterdir()] == ["new"]


def test_read_only_files_are_removed(awkward):
    read_only(awkward / "deep/er/a.txt")
    files.remove(awkward)
    assert not awkward.exists()


def test_a_file_that_a_scanner_holds_for_a_moment_is_replaced(awkward):
    (awkward / "a.txt").write_text("old")
    with (awkward / "a.txt").open() as held:
        threading.Timer(0.2, held.close).start()
        files.write_file(awkward / "a.txt", "new")
    assert (awkward / "a.txt").read_text() == "new"


def test_a_file_that_stays_open_is_named_and_left_whole(awkward, monkeypatch):
    monkeypatch.setattr(files.time, "sleep", lambda _: None)
    (awkward / "a.txt").write_text("old")
    with (awkward / "a.txt").open(), pytest.raises(WoaError, match=r"a\.txt: another program"):
        files.write_file(awkward / "a.txt", "new")
    assert [path.read_text() for path in awkward.iterdir()] == ["old"]


def test_a_lock_is_released(awkward):
    from filelock import FileLock, Timeout

    with files.locked(awkward / "lock", "it"), pytest.raises(Timeout):
        FileLock(awkward / "lock").acquire(timeout=0)
    with FileLock(awkward / "lock", timeout=0) as lock:
        assert lock.is_locked


def test_a_junction_works_and_is_never_followed_or_else_is_refused(awkward, lacks_junctions):
    kept, link = read_only(awkward / "target/kept.txt"), awkward / "tree/link"
    if lacks_junctions:
        with pytest.raises(WoaError, match="could not be made"):
            link_directory(link, kept.parent)
        assert not link.exists()
        return
    link_directory(link, kept.parent)
    assert is_link(link)
    assert (link / "kept.txt").read_text() == "old"
    assert list(files.walk(awkward / "tree")) == [link]
    files.remove(awkward / "tree")
    assert kept.exists()


def test_a_junction_that_fails_in_silence_is_noticed(tmp_path, monkeypatch, lacks_junctions):
    def create(target, link):
        # Wine's mklink exits 0 and makes no junction. On Windows, a plain folder plays that part.
        words = ["mklink", "/J", link, target] if lacks_junctions else ["mkdir", link]
        subprocess.run([os.environ["COMSPEC"], "/d", "/c", *words], check=True)

    monkeypatch.setattr(_winapi, "CreateJunction", create)
    (tmp_path / "target").mkdir()
    with pytest.raises(WoaError, match="reported no error"):
        link_directory(tmp_path / "link", tmp_path / "target")
    assert os.listdir(tmp_path) == ["target"]


def test_paths_past_260_characters_are_counted_and_removed(tmp_path, monkeypatch):
    deep = tmp_path.joinpath("tree", *["a long name for a folder"] * 12, "file.txt")
    read_only(Path(files.extended_length(deep)))

    def limited(function):
        """As on a Windows whose long paths are off, which neither Wine nor GitHub's runners are."""

        def call(path, *arguments, **options):
            if len(str(path)) >= 260 and not str(path).startswith("\\\\?\\"):
                raise FileNotFoundError(path)
            return function(path, *arguments, **options)

        return call

    with monkeypatch.context() as patch:
        for name in ("chmod", "listdir", "lstat", "rmdir", "scandir", "stat", "unlink"):
            patch.setattr(os, name, limited(getattr(os, name)))
        assert list(files.walk(tmp_path)) == [deep]
        assert list(take_inventory(tmp_path)) == [deep.relative_to(tmp_path).as_posix()]
        assert files.disk_usage(tmp_path) == len("old")
        files.remove(tmp_path / "tree")
    assert os.listdir(tmp_path) == []
