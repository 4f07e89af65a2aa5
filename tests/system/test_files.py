import os
from contextlib import ExitStack

import pytest

from woa.errors import UsageError, WoaError
from woa.system.files import discard, disk_usage, remove, remove_abandoned, staged, write_file
from woa.system.links import leads_to, link_directory
from woa.system.text import read_text


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    target = tmp_path / "file"
    write_file(target, "old")
    with pytest.raises(KeyboardInterrupt), staged(target) as partial:
        partial.write_text("half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [target] and target.read_text() == "old"


def test_the_same_content_keeps_its_time(tmp_path):
    write_file(tmp_path / "file", "text")
    before = (tmp_path / "file").stat()
    write_file(tmp_path / "file", "text")
    assert (tmp_path / "file").stat().st_ino == before.st_ino


def test_neither_removing_nor_measuring_follows_a_link(tmp_path):
    write_file(tmp_path / "precious/file", "x" * 10_000)
    write_file(tmp_path / "doomed/locked/file", "x")
    link_directory(tmp_path / "doomed/link", tmp_path / "precious")
    (tmp_path / "doomed/locked").chmod(0o555)

    assert disk_usage(tmp_path / "doomed") < 10_000
    remove(tmp_path / "doomed")

    assert [path.name for path in tmp_path.rglob("*")] == ["precious", "file"]


def test_a_link_is_repointed_but_a_folder_is_never_replaced(tmp_path):
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        link_directory(tmp_path / "link", tmp_path / name)
    assert leads_to(tmp_path / "link", tmp_path / "two")
    with pytest.raises(WoaError, match="in the way"):
        link_directory(tmp_path / "one", tmp_path / "two")


def test_text_past_the_limit_is_refused(tmp_path):
    write_file(tmp_path / "file", "x" * ((1 << 20) + 1))
    with pytest.raises(UsageError, match="larger than 1 MiB"):
        read_text(tmp_path / "file", 1 << 20)


def test_what_a_kill_left_can_be_discarded(tmp_path):
    (tmp_path / ".woa-0dc96a28.part/half").mkdir(parents=True)
    discard(tmp_path / ".woa-0dc96a28.part")
    assert not list(tmp_path.iterdir())


def test_a_file_that_is_begun_during_a_sweep_is_not_swept(tmp_path, monkeypatch):
    with ExitStack() as writing:

        def listdir(folder):
            monkeypatch.undo()
            writing.enter_context(staged(tmp_path / "file")).write_text("whole")
            return os.listdir(folder)

        monkeypatch.setattr(os, "listdir", listdir)
        remove_abandoned(tmp_path)
    assert (tmp_path / "file").read_text() == "whole"
