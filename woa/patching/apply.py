"""Applies patch files: the same tree as `git apply`, or a refusal with nothing changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from woa.errors import UsageError, WoaError
from woa.patching.attempt import Attempt
from woa.patching.line_ends import restore_line_ends
from woa.patching.model import Commit, inverse
from woa.patching.moving import move_into_place, recover
from woa.patching.reading import read_patch
from woa.patching.tree import Tree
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
        raise UsageError(
            "not-a-folder", f"{tree} is not a folder", "Name the top folder of the source tree."
        )
    staged = Tree(Path(extended_length(tree.resolve())))
    recover(staged.root, check=check)
    results = []
    for patch, reverse in steps:
        commits = restore_line_ends(read_patch(patch), staged)
        files = {name for commit in commits for change in commit for name in change.names}
        patched = _step(patch, inverse(commits) if reverse else commits, staged, git)
        results.append(Applied(patched.edits != staged.edits, sorted(files)))
        staged = patched
    if staged.edits and not check:
        move_into_place(staged)
    return results


def restore_files(patch: Path, tree: Path, *, git: Path | None = None) -> list[str]:
    """Give each file its part of the patch if it lacks it. Returns those that it does not fit."""
    staged = Tree(Path(extended_length(tree.resolve())))
    recover(staged.root, check=False)
    parts: dict[frozenset[str], list[Commit]] = {}
    for commit in restore_line_ends(read_patch(patch), staged):
        for change in commit:
            parts.setdefault(frozenset(change.names), []).append([change])
    conflicts = []
    for commits in parts.values():
        try:
            staged = _step(patch, commits, staged, git)
        except PatchConflict as conflict:
            conflicts += conflict.files
    if staged.edits:
        move_into_place(staged)
    return conflicts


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
