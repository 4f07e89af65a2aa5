"""Source trees that are checkouts of a commit, with a repository for the user to work in."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from woa.errors import CommandError, WoaError
from woa.migrations import m007_checkout_commit
from woa.sources.git import Git
from woa.sources.inventory import Inventory, take_inventory
from woa.sources.mirror import Mirror
from woa.sources.own_tree import OwnTree
from woa.system.files import remove, scratch_in, walk
from woa.system.files import replace as rename
from woa.system.progress import Task

_CHECKED_OUT = "refs/woa/checked-out"
_ORIGIN = "commit "


def check_out(
    mirror: Mirror, commit: str, tree: OwnTree, before_change: Callable[[], None], task: Task
) -> None:
    """Make `tree` a checkout of `commit`. `before_change` is called unless it is one already."""
    git = replace(mirror.git, folder=tree.folder, repository=tree.folder / ".git")
    finish_checkout(git, tree)
    if tree.origin == _ORIGIN + commit:
        return
    incoming = tree.new_incoming()
    fresh = replace(git, folder=incoming, repository=incoming / ".git")
    fresh.init()
    _fetch(fresh, mirror, commit, task)
    fresh.checkout(commit, task)
    fresh("update-ref", _CHECKED_OUT, commit)
    if is_checkout(tree):
        _leave_users_commits(git, tree)
        _marker(tree).touch()
        _fetch(git, mirror, commit, task)
    elif tree.exists and tree.files is not None and not os.path.lexists(git.repository):
        _marker(tree).touch()
        rename(fresh.repository, git.repository)  # Until now it was a copy or an archive's.
    tree.take_in(take_inventory(incoming, without=".git"), _ORIGIN + commit, before_change)
    finish_checkout(git, tree)


def is_checkout(tree: OwnTree) -> bool:
    """Whether the tree has a repository that woa made."""
    return (tree.folder / ".git/refs/woa").is_dir() or tree.origin.startswith(_ORIGIN)


def finish_checkout(git: Git, tree: OwnTree) -> None:
    """Complete a move that was cut short, and take an inventory from git if there is none."""
    resolve = partial(_commit_of, git)
    if tree.files is None and (commit := m007_checkout_commit.commit_of(tree.folder, resolve)):
        tree.adopt(_inventory_of(git, commit, tree), _ORIGIN + commit)
    tree.finish()
    if not _marker(tree).exists():
        return
    if tree.origin.startswith(_ORIGIN):
        # Only the git of a woa that was killed can have left these.
        for lock in (*git.repository.glob("*.lock"), *git.repository.glob("refs/woa/**/*.lock")):
            remove(lock)
        commit = tree.origin.removeprefix(_ORIGIN)
        if _commit_of(git, _CHECKED_OUT) != commit:
            # What the user has staged stays, unless these very files have changed.
            if git.answer("read-tree", "-m", "-i", "HEAD", commit) is None:
                git("read-tree", commit)
            git("update-ref", "--no-deref", "HEAD", commit)
            git("update-ref", _CHECKED_OUT, commit)
    remove(_marker(tree))


def work_in_repository(git: Git) -> bool:
    """Whether woa's repository holds commits, stashes, staged changes or hooks of the user's."""
    folders = [git.repository / name for name in ("hooks", "modules", "worktrees")]
    return bool(
        git("rev-list", "--all", "--reflog", "HEAD", "--not", "--glob=refs/woa")
        or git("diff-index", "--cached", "--name-only", "HEAD")
        or any(next(walk(folder), None) for folder in folders if folder.is_dir())
    )


def _leave_users_commits(git: Git, tree: OwnTree) -> None:
    """Start from the user's last commit, if its branch keeps it. Such work is not an edit."""
    head = _commit_of(git, "HEAD")
    if _ORIGIN + head == tree.origin or not tree.origin.startswith(_ORIGIN):
        return
    if not git("for-each-ref", "--contains", head):
        raise WoaError(
            "edits-in-the-way",
            f"{tree.folder} has commits of yours that are on no branch",
            "Put them on a branch there, then run this again:\ngit switch -c NAME",
        )
    tree.files = _inventory_of(git, head, tree)


def _inventory_of(git: Git, commit: str, tree: OwnTree) -> Inventory:
    with scratch_in(tree.notes) as scratch:
        (scratch / "files").mkdir(parents=True)
        aside = replace(git, folder=scratch / "files", index=scratch / "index")
        aside("read-tree", "--reset", "-u", commit)
        return take_inventory(aside.folder)


def _commit_of(git: Git, name: str) -> str:
    try:
        return git("rev-parse", "--verify", name)
    except CommandError as error:
        message = f"{git.repository} is damaged, so woa cannot tell what is yours in that tree"
        fix = f"Move {git.folder} away, and run this again."
        raise WoaError("in-the-way", message, fix) from error


def _fetch(git: Git, mirror: Mirror, commit: str, task: Task) -> None:
    git.fetch(mirror.git.folder, f"{commit}:refs/woa/commits/{commit}", 1, task)


def _marker(tree: OwnTree) -> Path:
    """The file that exists while woa's git is at work in the tree's repository."""
    return tree.notes / "moving"
