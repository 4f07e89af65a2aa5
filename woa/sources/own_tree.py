"""A source tree that woa has made, and which the user may have edited since.

New files first gather beside it. The change is then written down, and made by renames alone. So
a kill leaves each file old or new, and the next run completes the change.
"""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from woa.errors import WoaError
from woa.formats.stored import read_stored, write_stored
from woa.patching.tree import folders_of
from woa.sources.inventory import FOLDER, Inventory, is_litter, names_below, signature
from woa.system.files import discard, extended_length, remove, replace
from woa.system.links import is_link

_NAMES_SHOWN = 10


class OwnTree:
    """The tree in `folder`. Its inventory, `files`, and what is on its way in lie in `notes`.

    `origin` says what it was made from, and `files` is None for a folder that woa did not make.
    """

    def __init__(self, folder: Path, notes: Path) -> None:
        self.folder = folder
        self.notes = notes
        self._root = Path(extended_length(folder))
        self._incoming = notes / "incoming"
        stored = read_stored(notes / "inventory.json") if self.exists else {}
        self.origin: str = stored.get("origin", "")
        self.files: Inventory | None = stored.get("files")
        # What each file that is about to change has held until now.
        self._before: dict[str, str | None] = stored.get("before", {})

    @property
    def exists(self) -> bool:
        return os.path.lexists(self.folder)

    @property
    def has_copied_git(self) -> bool:
        return any(name.partition("/")[0] == ".git" for name in self.files or ())

    def adopt(self, files: Inventory, origin: str) -> None:
        """Record what the tree was made of."""
        self.files, self.origin = files, origin
        self._save()

    def new_incoming(self) -> Path:
        """The place, not yet made, in which to gather files for `take_in`."""
        self.finish()
        discard(self._incoming)
        self.notes.mkdir(parents=True, exist_ok=True)
        return self._incoming

    def changes_for(self, wanted: Inventory) -> list[str]:
        if self.exists and self.files is None:
            message = f"{self.folder} is in the way, and woa did not make it"
            raise WoaError("in-the-way", message, "Move it away, and run this again.")
        files = self.files or {}
        return sorted(name for name in {*wanted, *files} if wanted.get(name) != files.get(name))

    def take_in(self, wanted: Inventory, origin: str, before_change: Callable[[], None]) -> None:
        """Make this the tree of `wanted`, whose changed files are incoming. Edits stay."""
        changed = self.changes_for(wanted)
        if changed or not self.exists:
            before_change()
        if not self.exists:
            self.adopt(wanted, origin)
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            replace(self._incoming, self.folder)
            return
        before = {name: (self.files or {}).get(name) for name in changed}
        self._refuse_to_overwrite(before, wanted)
        self._before = before
        self.adopt(wanted, origin)
        self._move()

    def finish(self) -> None:
        """Complete a change that was cut short."""
        if self._before:
            self._refuse_to_overwrite(self._before, self.files or {})
            self._move()

    def differences(self, instead: Mapping[str, str | None]) -> dict[str, str | None]:
        """The signature of each file that is not as it came. `instead` stands in for the disk."""
        files = self.files or {}
        # A copy's .git is part of its inventory. A checkout's is for git to judge.
        own_git = "" if self.has_copied_git else ".git"
        there = {name for name in names_below(self._root, own_git) if not is_litter(name)}
        found = {}
        for name in sorted({*there, *files, *instead}):
            now = instead[name] if name in instead else signature(self._root / name)
            if now != files.get(name):
                found[name] = now
        return found

    def _move(self) -> None:
        files = self.files or {}
        for name in self._before.keys() - files.keys():
            if signature(self._root / name) == self._before.pop(name):
                remove(self._root / name)
            with suppress(OSError):
                for folder in reversed(folders_of(name)):
                    (self._root / folder).rmdir()
        # Saved here, as on Windows a name that arrives may be one that has left, in other case.
        self._save()
        now = time.time_ns()
        for name, old in self._before.items():
            new, place = Path(extended_length(self._incoming / name)), self._root / name
            if os.path.lexists(new):
                if not is_link(new):
                    os.utime(new, ns=(now, now))  # An archive's old time would fool make.
                if is_link(place) or place.is_dir():
                    remove(place)
                place.parent.mkdir(parents=True, exist_ok=True)
                replace(new, place)
            elif signature(place) != files[name]:
                # Somebody has deleted what was incoming, so it must be fetched again.
                files[name], self.origin = old or "", ""
        self._before = {}
        self._save()
        discard(self._incoming)

    def _refuse_to_overwrite(self, before: Mapping[str, str | None], wanted: Inventory) -> None:
        leaving = before.keys() - wanted.keys()
        folded = {name.lower(): name for name in leaving}
        edited: set[str] = set()
        for name, old in before.items():
            place = self._root / name
            if blocker := next(filter(self._is_no_folder, folders_of(name)), None):
                if blocker not in before:
                    edited.add(blocker)
            elif (now := signature(place)) == FOLDER:
                if name in wanted:
                    inside = (f"{name}/{other}" for other in names_below(place))
                    edited.update(n for n in inside if n not in leaving and not is_litter(n))
            elif now not in (None, old, wanted.get(name)):
                twin = folded.get(name.lower(), name)
                if twin == name or now != before[twin]:
                    edited.add(name)
        if edited:
            raise WoaError(
                "edits-in-the-way",
                f"the source has new versions of files that you edited in {self.folder}: "
                + some_of(edited),
                "Move those files out of that folder, and run this again. "
                "Or move the whole folder away, and build it with --source.",
            )

    def _is_no_folder(self, name: str) -> bool:
        return is_link(self._root / name) or (self._root / name).is_file()

    def _save(self) -> None:
        fields = {"origin": self.origin, "files": self.files, "before": self._before}
        write_stored(self.notes / "inventory.json", fields)


def some_of(names: Iterable[str]) -> str:
    ordered = sorted(names)
    more = f" and {len(ordered) - _NAMES_SHOWN} more" if len(ordered) > _NAMES_SHOWN else ""
    return ", ".join(ordered[:_NAMES_SHOWN]) + more
