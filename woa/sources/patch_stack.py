"""The patches that woa has applied to a tree, kept so that their successors can replace them."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from io import BytesIO
from pathlib import Path

from woa.errors import WoaError
from woa.patching.apply import PatchConflict, apply_by_file, apply_patch, files_of, open_tree
from woa.patching.moving import move_into_place
from woa.patching.tree import Tree
from woa.sources.inventory import signature
from woa.sources.notes import PATCH_RECORD, Notes
from woa.sources.users_repository import as_committed
from woa.system.files import remove, write_file
from woa.system.home import Home
from woa.system.progress import Reporter


@dataclass(frozen=True)
class WantedPatch:
    """A patch that the tree should have.

    `text` is asked for when the patch's turn comes, as it may depend on the tree. It may then be
    empty, so `names` gives any further files that decide it.
    """

    id: str
    label: str
    text: Callable[[], bytes]
    optional: bool = False
    names: Callable[[], Iterable[str]] = tuple


@dataclass(frozen=True)
class AppliedPatch:
    """A patch with no `files` changed nothing: it was there already, or optional and `skipped`."""

    id: str
    label: str
    files: Sequence[str] = ()
    skipped: bool = False
    finished: bool = True


class PatchStack:
    """`edited` has the ids of the patches whose lines `become` found changed by the user."""

    def __init__(self, home: Home, tree: Path, git: Path | None, reporter: Reporter) -> None:
        self._notes = Notes(home, tree)
        stored = self._notes.read(PATCH_RECORD)
        self.kept = [AppliedPatch(**entry) for entry in stored.get("patches", [])]
        self.edited: set[str] = set()
        self._seen: dict[str, str | None] | None = stored.get("seen")
        self._concerned: set[str] = set()
        self._committed: set[str] = set()
        self._tree = tree
        self._git = git
        self._reporter = reporter

    def is_current(self, signature_of: Callable[[str], str | None]) -> bool:
        """Whether each file that any of the patches concerns is as `become` left it."""
        return self._seen is not None and all(
            signature_of(name) == seen for name, seen in self._seen.items()
        )

    def become(self, wanted: Sequence[WantedPatch]) -> None:
        """Leave exactly these patches applied. If one does not fit, the tree stays as it was."""
        self._notes.claim()
        open_tree(self._tree)
        self._forget_what_is_committed()
        same = 0
        for kept, new in zip(self.kept, wanted, strict=False):
            if kept.id != new.id or not kept.finished or not kept.files:
                break
            same += 1
        old = self._as_wanted(same)
        try:
            self._pop_to(same)
            self._report(self._restore_lost())
            for new in wanted[same:]:
                self._push(new)
        except WoaError:
            self._put_back(old, same)
            raise
        names = {*self._concerned, *self._patched_files()}
        self._save(self.kept, {name: signature(self._tree / name) for name in sorted(names)})

    def clear(self) -> None:
        """Reverse every patch, or just forget them if the tree is gone."""
        if self.kept and self._tree.exists():
            self.become([])
        self.kept = []
        for file in [self._notes.folder / PATCH_RECORD, *self._notes.folder.glob("*.patch")]:
            remove(file)

    def unpatched(self, staged: Tree) -> Tree:
        """The staged tree without the patches, as far as they come out. Nothing is written."""
        for index in reversed(range(len(self.kept))):
            if self.kept[index].files:
                staged, _ = apply_by_file(self._file(index), staged, reverse=True, git=self._git)
        return staged

    def _forget_what_is_committed(self) -> None:
        """A file that is as its commit has it holds nothing of woa's, patched or not."""
        self._committed = as_committed(self._tree, self._patched_files(), self._git)
        self.kept = [
            replace(kept, files=()) if self._committed.issuperset(kept.files) else kept
            for kept in self.kept
        ]

    def _push(self, patch: WantedPatch) -> None:
        entry = AppliedPatch(patch.id, patch.label)
        file = self._file(len(self.kept))
        try:
            self._concerned.update(patch.names())
            write_file(file, text := patch.text())
            if text:
                self._concerned.update(files_of(file))
                trial = apply_patch(file, self._tree, check=True, git=self._git)
            if text and trial.changed:
                entry = replace(entry, files=trial.files)
                self._committed -= set(trial.files)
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
            top, file = self.kept[-1], self._file(len(self.kept) - 1)
            if top.files:
                # A patch comes out only from on top of those below it, which may have been undone.
                staged, _ = self._with_all(self._committed)
                staged, edited = apply_by_file(file, staged, True, self._committed, self._git)
                if edited:
                    raise WoaError(
                        "edits-in-the-way",
                        f"cannot take {top.label} back out of {self._tree}: "
                        f"its lines were edited in {', '.join(edited)}",
                        f"Put those edits aside. To leave the tree as it is, delete {file.parent}.",
                    )
                move_into_place(staged)
            self._save(self.kept[:-1])

    def _as_wanted(self, start: int) -> list[WantedPatch]:
        """What would bring the present state back."""
        return [
            WantedPatch(kept.id, kept.label, BytesIO(self._file(index).read_bytes()).getvalue)
            for index, kept in enumerate(self.kept)
            if kept.files and index >= start
        ]

    def _put_back(self, old: list[WantedPatch], same: int) -> None:
        still_there = [kept.id for kept in self.kept[same:] if kept.files]
        if still_there != [patch.id for patch in old[: len(still_there)]] or not old:
            self._pop_to(same)
            still_there = []
        for patch in old[len(still_there) :]:
            self._push(patch)

    def _restore_lost(self) -> dict[AppliedPatch, list[str]]:
        """Apply again what a `git checkout` took away. Edited lines are the user's, and stay."""
        staged, edited = self._with_all(())
        self._committed -= staged.edits.keys()
        move_into_place(staged)
        return edited

    def _with_all(self, skip: Collection[str]) -> tuple[Tree, dict[AppliedPatch, list[str]]]:
        """The tree with each patch where it fits, and the files in which each does not."""
        staged, edited = open_tree(self._tree), {}
        for index, kept in enumerate(self.kept):
            if kept.files:
                staged, conflicts = apply_by_file(self._file(index), staged, False, skip, self._git)
                later = {name for entry in self.kept[index + 1 :] for name in entry.files}
                edited[replace(kept, files=())] = [n for n in conflicts if n not in later]
        return staged, edited

    def _report(self, edited: dict[AppliedPatch, list[str]]) -> None:
        for kept, names in edited.items():
            if names:
                self.edited.add(kept.id)
                files = ", ".join(names)
                self._reporter.warn(f"lines of {kept.label} were edited in {files}; they stay")

    def _patched_files(self) -> set[str]:
        return {name for kept in self.kept for name in kept.files}

    def _file(self, index: int) -> Path:
        return self._notes.folder / f"{index + 1}.patch"

    def _save(self, kept: list[AppliedPatch], seen: dict[str, str | None] | None = None) -> None:
        fields = {"tree": self._tree, "patches": list(map(asdict, kept)), "seen": seen}
        written = kept[-1].files if kept and kept[-1].finished and seen is None else ()
        self._notes.save(PATCH_RECORD, fields, written)
        self.kept, self._seen = kept, seen
