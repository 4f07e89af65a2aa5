"""Applies patch files: the same tree as `git apply`, or a refusal with nothing changed."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from woa.errors import UsageError, WoaError
from woa.patching.attempt import Attempt
from woa.patching.line_ends import restore_line_ends
from woa.patching.model import Commit, inverse
from woa.patching.moving import move_into_place, recover
from woa.patching.names import objection
from woa.patching.reading import read_patch
from woa.patching.tree import Tree
from woa.system.advice import about_path
from woa.system.files import extended_length


@dataclass(frozen=True)
class Applied:
    """The result of one patch.

    `files` are those that the patch writes or deletes, whether or not it had to.
    """

    changed: bool
    files: list[str]


class PatchConflict(WoaError):
    """The patch does not fit the tree, which is as it was."""

    def __init__(self, patch: Path | str, reasons: dict[str, str], fix: str) -> None:
        lines = "".join(f"\n  {name}: {reason}" for name, reason in reasons.items())
        message = f"{patch} does not fit, so nothing was changed:{lines}"
        super().__init__("patch-conflict", message, fix)
        self.reasons = reasons
        self.files = list(reasons)


def apply_patch(
    patch: Path, tree: Path, *, check: bool = False, reverse: bool = False, git: Path | None = None
) -> Applied:
    """Apply or reverse one patch.

    Only binary changes need `git`, which is otherwise looked for on PATH.
    """
    return apply_series([(patch, reverse)], tree, check=check, git=git)[0]


def apply_series(
    steps: Sequence[tuple[Path, bool]], tree: Path, *, check: bool = False, git: Path | None = None
) -> list[Applied]:
    """Apply each (patch, reverse) on top of the one before, and write only the net change."""
    if not tree.is_dir():
        raise UsageError("not-a-folder", f"{tree} is not a folder", about_path(tree, "folder"))
    staged = open_tree(tree, check=check)
    results = []
    for patch, reverse in steps:
        commits = restore_line_ends(read_patch(patch), staged)
        files = {name for commit in commits for change in commit for name in change.names}
        patched = _step(patch, inverse(commits) if reverse else commits, staged, git)
        results.append(Applied(patched.edits != staged.edits, sorted(files)))
        staged = patched
    if not check:
        move_into_place(staged)
    return results


def open_tree(tree: Path, *, check: bool = False) -> Tree:
    """A folder as a staged tree, once what a killed run left half done is undone."""
    staged = Tree(Path(extended_length(tree.resolve())))
    recover(staged.root, check=check)
    return staged


def files_of(patch: Path) -> list[str]:
    """The files in a tree that a patch reads or writes."""
    changes = (change for commit in read_patch(patch) for change in commit)
    names = {name for change in changes for name in (change.old, change.new) if name}
    return sorted(name for name in names if not objection(name))


def apply_by_file(
    patch: Path, staged: Tree, reverse: bool, skip: Collection[str] = (), git: Path | None = None
) -> tuple[Tree, list[str]]:
    """Give each file its part of the patch if it lacks it. Also returns those that do not fit."""
    commits = restore_line_ends(read_patch(patch), staged)
    commits = inverse(commits) if reverse else commits
    parts: dict[frozenset[str], list[Commit]] = {}
    for change in (change for commit in commits for change in commit):
        parts.setdefault(frozenset(change.names), []).append([change])
    wanted = [part for names, part in parts.items() if not names.issubset(skip)]
    if len(wanted) == len(parts):
        with suppress(PatchConflict):
            return _step(patch, commits, staged, git), []
    conflicts = []
    for part in wanted:
        try:
            staged = _step(patch, part, staged, git)
        except PatchConflict as conflict:
            conflicts += conflict.files
    return staged, conflicts


def _step(patch: Path, commits: list[Commit], tree: Tree, git: Path | None) -> Tree:
    forward = Attempt(commits, tree, git)
    applied = _is_applied(commits, tree, forward, git)
    if applied:
        return tree
    if forward.conflicts:
        raise PatchConflict(
            patch,
            _reasons(commits, tree, forward, git),
            "Check that this is the tree, and the version of it, that the patch was made for.",
        )
    again = Attempt(commits, forward.tree, git)
    repeats = not again.conflicts and _is_applied(commits, forward.tree, again, git) is False
    if applied is None or repeats:
        names = [name for commit in commits for change in commit for name in change.names]
        raise PatchConflict(
            patch,
            dict.fromkeys(names, "its text repeats, so that woa cannot tell if it has the patch"),
            "Look whether it has. If not, make the patch again from this very tree with "
            "'git diff', which records the ids of the files.",
        )
    return forward.tree


def _is_applied(
    commits: list[Commit], tree: Tree, forward: Attempt, git: Path | None
) -> bool | None:
    """Whether `tree` is a result of the patch. None if it is as likely to be waiting for it."""
    if not forward.conflicts and forward.tree.edits == tree.edits:
        return True
    back = Attempt(inverse(commits), tree, git)
    if back.conflicts:
        return False
    redone = Attempt(commits, back.tree, git)
    if redone.conflicts or redone.tree.edits != tree.edits:
        return False
    if forward.conflicts:
        return True
    # In repeated text a patch fits both ways. File ids decide, or else line numbers.
    if back.known_files != forward.known_files:
        return back.known_files > forward.known_files
    if forward.offset < back.offset:
        return False
    # To pass over a patch in error would go unnoticed, so nearer is not enough.
    return True if back.offset == 0 < forward.offset else None


def _reasons(
    commits: list[Commit], tree: Tree, forward: Attempt, git: Path | None
) -> dict[str, str]:
    reasons = dict(forward.conflicts)
    for change in commits[-1]:
        if not change.new:
            continue
        for name in reasons.keys() & change.names:
            if not Attempt([[change.inverse()]], tree, git).conflicts:
                reasons[name] = "already has its part of the patch"
    return dict(sorted(reasons.items()))
