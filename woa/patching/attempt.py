"""One try at applying a patch to a staged tree, which notes every file that does not fit."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from woa.patching.binary import patch_binary
from woa.patching.model import LINK, REGULAR, Blob, Change, Commit, FileConflict, has_id
from woa.patching.text import patch_text
from woa.patching.tree import Tree


class Attempt:
    """One try. `tree` is the result, if there are no `conflicts`."""

    def __init__(self, commits: list[Commit], tree: Tree, git: Path | None) -> None:
        self.tree = tree.fork()
        self.conflicts: dict[str, str] = {}
        # How well the patch fits: files that have the id it expects, lines that hunks moved by.
        self.known_files = 0
        self.offset = 0
        self._git = git
        for commit in commits:
            self._apply(commit)

    @contextmanager
    def _noting(self, name: str | None) -> Iterator[None]:
        try:
            yield
        except FileConflict as conflict:
            self.conflicts.setdefault(name or "", str(conflict))

    def _apply(self, commit: Commit) -> None:
        results = []
        for change in commit:
            with self._noting(change.old or change.new):
                results.append((change, self._patched(change)))
        for change, _ in results:
            if change.old and change.old != change.new and not change.copies:
                self.tree.write(change.old, None)
        self._write([(change, content) for change, content in results if not change.removes_copy])
        for change, content in results:
            if change.new and change.removes_copy:
                with self._noting(change.old):
                    source = self.tree.read(change.new)
                    if source is None or source.data != content.data:
                        raise FileConflict(f"is no longer a copy of {change.new}")

    def _write(self, results: list[tuple[Change, Blob]]) -> None:
        made = []
        for change, content in results:
            if change.new:
                with self._noting(change.new):
                    if self.tree.read(change.new) is None:
                        made.append(change.new)
                    elif change.new != change.old:
                        raise FileConflict("already exists")
                    self.tree.write(change.new, content)
        folders = self.tree.edited_folders()
        for name in made:
            with self._noting(name):
                if name in folders:
                    raise FileConflict("cannot be made, as a folder of that name holds files")
                self.tree.check_room(name)

    def _patched(self, change: Change) -> Blob:
        source = self._source(change)
        data = source.data
        known = has_id(data, change.old_id)
        self.known_files += known
        if change.binary:
            data = patch_binary(data, change, self._git)
        elif change.hunks:
            data, offset = patch_text(data, change.hunks)
            self.offset += offset
        if not change.new:
            if data:
                raise FileConflict("holds more than the patch deletes")
            return source
        # Other patches are not held to their ids, which people leave stale when they edit one.
        checkable = change.resaved and change.new_id and (known or not change.old)
        if checkable and not has_id(data, change.new_id):
            raise FileConflict(
                "would not get the id that the patch records: saving the patch with CRLF or in "
                "another encoding has altered its text"
            )
        return Blob(data, _new_mode(change, source, data))

    def _source(self, change: Change) -> Blob:
        if not change.old:
            return Blob(b"")
        source = self.tree.read(change.old)
        if source is None:
            self.tree.check_folders(change.old)
            if change.plain and change.new and not any(hunk.before for hunk in change.hunks):
                return Blob(b"")
            raise FileConflict("does not exist")
        if source.mode == LINK and os.name == "nt":
            raise FileConflict("is a link, which woa does not patch on Windows")
        expected = change.old_mode or (REGULAR if change.hunks else source.mode)
        if (source.mode == LINK) != (expected == LINK) and os.name != "nt":
            raise FileConflict("is not a link" if expected == LINK else "is a link, not a file")
        return source


def _new_mode(change: Change, source: Blob, data: bytes) -> int:
    # Like Git for Windows by default: no executable bit, and a link is a file with its target.
    if os.name == "nt":
        return REGULAR
    mode = (
        change.new_mode if change.new_mode and change.new_mode != change.old_mode else source.mode
    )
    if change.old and (mode == LINK) != (source.mode == LINK):
        raise FileConflict("cannot turn from a file to a link, or back, by its mode alone")
    if mode == LINK and (not data or b"\0" in data):
        raise FileConflict("would be a link without a valid target")
    return mode
