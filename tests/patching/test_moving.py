"""Whenever moving into place stops, the tree ends as it was or wholly patched."""

import itertools
import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support.patching import History, link, read_tree, write_tree
from woa.errors import WoaError
from woa.patching import moving
from woa.patching.apply import apply_patch

OLD = {"edit": b"1\n", "a/b/gone": b"2\n", "file": b"3\n", "folder/x": b"4\n", "l": link("edit")}
NEW = {"edit": b"5\n", "c/d/new": b"6\n", "file/x": b"7\n", "folder": b"8\n", "l": link("c")}


@pytest.fixture
def patch(tmp_path):
    path = tmp_path / "the.patch"
    path.write_bytes(History(tmp_path / "history", [OLD, NEW]).diff(0, 1))
    return path


def around_each_step(monkeypatch, action):
    """Call `action` before and after each change to the file system."""

    def watched(real):
        def call(*arguments, **options):
            action()
            real(*arguments, **options)
            action()

        return call

    for name in ("replace", "mkdir", "rmdir"):
        monkeypatch.setattr(os, name, watched(getattr(os, name)))


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failure_at_any_step_is_rolled_back(patch, tmp_path, monkeypatch, failure):
    rolled_back = 0
    for fatal in itertools.count():
        tree = write_tree(tmp_path / "tree", OLD)
        os.utime(tree / "edit", (1, 1))
        steps = itertools.count()

        def fail(steps=steps, fatal=fatal):
            if next(steps) == fatal:
                raise failure

        with monkeypatch.context() as patched:
            around_each_step(patched, fail)
            try:
                apply_patch(patch, tree)
                expected = NEW
            except WoaError:
                expected = OLD
            except KeyboardInterrupt:
                expected = None
        everything = read_tree(tree)
        files = {name: value for name, value in everything.items() if ".woa" not in name}
        if files == OLD:
            rolled_back += everything == OLD
            assert expected != NEW and (tree / "edit").stat().st_mtime == 1
        else:
            # A folder that cannot be deleted stays, as it does with git.
            assert expected != OLD and files.items() >= NEW.items()
        if next(steps) <= fatal:
            break
    assert rolled_back > 25


@pytest.fixture
def killed(patch, tmp_path, monkeypatch):
    """A copy of the tree at each moment at which woa could be killed."""
    tree, copies = write_tree(tmp_path / "tree", OLD), []

    def snapshot():
        if (files := read_tree(tree)) not in copies:
            copies.append(files)

    with monkeypatch.context() as patched:
        around_each_step(patched, snapshot)
        apply_patch(patch, tree)
    return copies


def half_way(killed, tmp_path):
    files = next(files for files in killed if files.get("edit") == NEW["edit"])
    return write_tree(tmp_path / "tree", files)


def test_the_next_run_recovers_from_a_kill_at_any_step(patch, killed, tmp_path):
    assert len(killed) > 15
    for files in killed:
        for reverse, end in ((False, NEW), (True, OLD)):
            tree = write_tree(tmp_path / "tree", files)
            apply_patch(patch, tree, reverse=reverse)
            assert read_tree(tree) == end


def test_recovery_keeps_later_edits_and_the_old_files(patch, killed, tmp_path):
    tree = half_way(killed, tmp_path)
    (tree / "edit").write_bytes(b"mine\n")
    with pytest.raises(WoaError, match=r"half patched.*edit"):
        apply_patch(patch, tree)
    assert OLD["edit"] in read_tree(tree / ".woa-patch").values()
    shutil.move(tree / "edit", tmp_path)
    apply_patch(patch, tree)
    assert read_tree(tree) == NEW
    assert (tmp_path / "edit").read_bytes() == b"mine\n"


def test_check_a_live_run_and_a_newer_journal_are_left_alone(patch, killed, tmp_path):
    tree = half_way(killed, tmp_path)
    before = read_tree(tree)
    with pytest.raises(WoaError, match="half patched"):
        apply_patch(patch, tree, check=True)
    with FileLock(tree / ".woa-patch" / "lock"), pytest.raises(WoaError, match="another woa"):
        apply_patch(patch, tree)
    journal = tree / ".woa-patch" / "journal.json"
    journal.write_text(journal.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(WoaError, match="newer woa"):
        apply_patch(patch, tree)
    assert read_tree(tree)["edit"] == before["edit"]


def test_an_edit_made_meanwhile_is_not_lost(patch, tmp_path, monkeypatch):
    tree = write_tree(tmp_path / "tree", OLD)

    def save_first(staged):
        Path(tree, "edit").write_bytes(b"mine\n")
        moving.move_into_place(staged)

    monkeypatch.setattr("woa.patching.apply.move_into_place", save_first)
    with pytest.raises(WoaError, match="edit changed while"):
        apply_patch(patch, tree)
    assert read_tree(tree) == OLD | {"edit": b"mine\n"}
