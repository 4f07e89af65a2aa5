"""The patches that woa has applied to a tree, kept so that their successors can replace them."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from io import BytesIO
from pathlib import Path, PurePath

from woa.errors import WoaError
from woa.formats.stored import read_stored, write_stored
from woa.patching.apply import PatchConflict, apply_patch, restore_files
from woa.system.files import remove, write_file
from woa.system.home import Home
from woa.system.progress import Reporter


@dataclass(frozen=True)
class WantedPatch:
    """A patch that the tree should have.

    `text` is asked for when the patch's turn comes, as it may depend on the tree.
    """

    id: str
    label: str
    text: Callable[[], bytes]
    optional: bool = False


@dataclass(frozen=True)
class AppliedPatch:
    """A patch with no `files` changed nothing: it was there already, or optional and `skipped`."""

    id: str
    label: str
    files: Sequence[str] = ()
    skipped: bool = False
    finished: bool = True


def stack_folder(home: Home, tree: PurePath) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(tree)))).hexdigest()[:12]
    return Path(home.patched, name)


class PatchStack:
    def __init__(self, home: Home, tree: Path, git: Path | None, reporter: Reporter) -> None:
        self.record = stack_folder(home, tree) / "applied.json"
        self.kept = [AppliedPatch(**entry) for entry in read_stored(self.record).get("patches", [])]
        self._tree = tree
        self._git = git
        self._reporter = reporter

    def become(self, wanted: Sequence[WantedPatch]) -> None:
        """Leave exactly these patches applied. If one does not fit, the tree stays as it was."""
        same = 0
        for kept, new in zip(self.kept, wanted, strict=False):
            if kept.id != new.id or not kept.finished or not kept.files:
                break
            same += 1
        old = self.as_wanted()[same:]
        try:
            self._pop_to(same)
            self._restore_lost()
            for new in wanted[same:]:
                self._push(new)
        except WoaError:
            self._put_back(old, same)
            raise

    def as_wanted(self) -> list[WantedPatch]:
        """What would bring the present state back."""
        return [
            WantedPatch(kept.id, kept.label, BytesIO(self._file(index).read_bytes()).getvalue)
            for index, kept in enumerate(self.kept)
            if kept.files
        ]

    def clear(self) -> None:
        """Reverse every patch, or just forget them if the tree is gone."""
        if self._tree.exists():
            self.become([])
        self.kept = []
        remove(self.record.parent)

    def _push(self, patch: WantedPatch) -> None:
        entry = AppliedPatch(patch.id, patch.label)
        file = self._file(len(self.kept))
        try:
            write_file(file, text := patch.text())
            trial = apply_patch(file, self._tree, check=True, git=self._git) if text else None
            if trial and trial.changed:
                entry = replace(entry, files=trial.files)
                # Recorded first, so that a run that is killed here can be undone.
                self._save([*self.kept, replace(entry, finished=False)])
                apply_patch(file, self._tree, git=self._git)
        except PatchConflict as conflict:
            if not patch.optional:
                raise PatchConflict(patch.label, conflict.reasons, conflict.fix) from conflict
            files = ", ".join(conflict.files)
            self._reporter.warn(f"going on without {patch.label}: it does not fit {files}")
            entry = replace(entry, skipped=True)
        self._save([*filter(lambda kept: kept.finished, self.kept), entry])

    def _pop_to(self, count: int) -> None:
        while len(self.kept) > count:
            top = self.kept[-1]
            try:
                if top.files:
                    file = self._file(len(self.kept) - 1)
                    apply_patch(file, self._tree, reverse=True, git=self._git)
            except PatchConflict as conflict:
                raise WoaError(
                    "edits-in-the-way",
                    f"cannot take {top.label} back out of {self._tree}: "
                    f"its lines were edited in {', '.join(conflict.files)}",
                    f"Put those edits aside. To leave the tree as it is, delete {file.parent}.",
                ) from conflict
            self._save(self.kept[:-1])

    def _put_back(self, old: list[WantedPatch], same: int) -> None:
        still_there = [kept.id for kept in self.kept[same:] if kept.files]
        if still_there != [patch.id for patch in old[: len(still_there)]] or not old:
            self._pop_to(same)
            still_there = []
        for patch in old[len(still_there) :]:
            self._push(patch)

    def _restore_lost(self) -> None:
        """Apply again what a `git checkout` took away. Edited lines are the user's, and stay."""
        for index, kept in enumerate(self.kept):
            conflicts = restore_files(self._file(index), self._tree, git=self._git)
            later = {name for entry in self.kept[index + 1 :] for name in entry.files}
            if edited := ", ".join(name for name in conflicts if name not in later):
                self._reporter.warn(f"lines of {kept.label} were edited in {edited}; they stay")

    def _file(self, index: int) -> Path:
        return self.record.with_name(f"{index + 1}.patch")

    def _save(self, kept: list[AppliedPatch]) -> None:
        write_stored(self.record, {"tree": self._tree, "patches": [asdict(k) for k in kept]})
        self.kept = kept
