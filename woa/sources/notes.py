"""The folder in WOA_HOME for woa's notes on what it has changed in a tree.

It is named for the tree's path, and found again when the tree or WOA_HOME has been moved.
"""

import hashlib
import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from woa.formats.stored import read_stored, write_stored
from woa.migrations import m003_tree_notes
from woa.system.files import discard, fingerprint, staged
from woa.system.home import Home

PATCH_RECORD = "applied.json"
_IDENTITY = "tree.json"
_MOST_IDENTIFIERS = 20


class Notes:
    """One tree's notes. Reading changes nothing; the first `save` claims those of a moved tree."""

    def __init__(self, home: Home, tree: PurePath) -> None:
        self._tree = Path(os.path.realpath(tree))
        name = hashlib.sha256(os.fsencode(os.path.normcase(self._tree))).hexdigest()[:12]
        self._place = self.folder = Path(home.patched, name)
        if not self._place.is_dir() and self._tree.is_dir():
            others = sorted(Path(home.patched).glob("[0-9a-f]*"))
            self.folder = next((f for f in others if self._were_made_for_it(f, home)), self._place)

    def read(self, name: str) -> dict[str, Any]:
        return read_stored(self.folder / name)

    def save(self, name: str, fields: Mapping[str, object], written: Iterable[str] = ()) -> None:
        """Write a note. `written` are files in the tree that woa has just written."""
        self.claim()
        self._identify(written)
        write_stored(self.folder / name, fields)

    def claim(self) -> None:
        """File the notes under the tree's present path, and note how to know it again."""
        if self.folder != self._place:
            former = self.read(_IDENTITY).get("tree") or m003_tree_notes.tree_of(self.folder)
            with staged(self._place) as copy:
                shutil.copytree(self.folder, copy)
            if not os.path.lexists(str(former)):
                discard(self.folder)
            self.folder = self._place
        if self.folder.is_dir():
            self._identify(())

    def _identify(self, written: Iterable[str]) -> None:
        marks = self.read(_IDENTITY).get("written", {})
        marks |= {name: mark for name in written if (mark := fingerprint(self._tree / name))}
        fields = {"tree": self._tree, "witnesses": self._file_ids(), "written": marks}
        write_stored(self.folder / _IDENTITY, fields)

    def _were_made_for_it(self, folder: Path, home: Home) -> bool:
        identity = read_stored(folder / _IDENTITY)
        former = Path(identity.get("tree") or m003_tree_notes.tree_of(folder))
        if self._tree.is_relative_to(os.path.realpath(home.workspaces)):
            return former.parts[-3:] == self._tree.parts[-3:]
        # A rename keeps the inodes. A move to another disk keeps only the files' times.
        written = identity.get("written", {}).items()
        return not set(identity.get("witnesses", ())).isdisjoint(self._file_ids()) or any(
            fingerprint(self._tree / name) == mark for name, mark in written
        )

    def _file_ids(self) -> list[str]:
        """Facts on some entries that no other folder has, even one that reuses these inodes."""
        found = []
        with suppress(OSError):
            own = self._tree.stat().st_ino
            for name in sorted(os.listdir(self._tree))[:_MOST_IDENTIFIERS]:
                status = (self._tree / name).lstat()
                found.append(f"{own} {status.st_ino} {status.st_ctime_ns}")
        return found
