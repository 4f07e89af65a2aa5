"""What woa asks of, and adds to, the repository at the top of a tree. It may be the user's."""

import os
from collections.abc import Collection
from pathlib import Path

from woa.patching.model import LINK, has_id
from woa.patching.tree import load
from woa.sources.git import Git
from woa.system.files import write_file
from woa.system.process import which

# So many names fit on a Windows command line.
_NAMES_AT_ONCE = 100


def head_of(tree: Path, program: Path | None) -> str | None:
    git = _git(tree, program)
    return git.answer("rev-parse", "--verify", "-q", "HEAD") if git else None


def as_committed(tree: Path, names: Collection[str], program: Path | None) -> set[str]:
    """Those of the files that are just as the last commit has them, or lacks them."""
    if not (names and (git := _git(tree, program))):
        return set()
    ordered, entries = sorted(names), {}
    for start in range(0, len(ordered), _NAMES_AT_ONCE):
        some = ordered[start : start + _NAMES_AT_ONCE]
        if (listing := git.answer("ls-tree", "-z", "HEAD", "--", *some)) is None:
            return set()
        for line in filter(None, listing.split("\0")):
            entry, _, name = line.partition("\t")
            entries[name] = entry.split()
    return {name for name in names if _is_entry(tree / name, entries.get(name))}


def exclude_from_status(tree: Path, name: str) -> None:
    """Keep a path that woa made out of `git status`, without touching a tracked file."""
    folder = tree / ".git"
    if folder.is_file():  # a worktree or a submodule
        folder = tree / folder.read_text("utf-8").removeprefix("gitdir:").strip()
        if (common := folder / "commondir").is_file():
            folder /= common.read_text("utf-8").strip()
    if not folder.is_dir():
        return
    file = folder / "info" / "exclude"
    pattern = "/" + "".join("\\" + char if char in "*?[\\ " else char for char in name)
    old = file.read_bytes() if file.is_file() else b""
    if pattern.encode() not in old.splitlines():
        write_file(file, b"\n".join([*old.splitlines(), pattern.encode(), b""]))


def _git(tree: Path, program: Path | None) -> Git | None:
    if (tree / ".git").exists() and (program := program or which("git")):
        return Git(program, tree, tree / ".git")
    return None


def _is_entry(path: Path, entry: list[str] | None) -> bool:
    blob = load(path)
    if blob is None or entry is None:
        return blob is None and entry is None
    mode, _, blob_id = entry
    same_mode = int(mode, 8) == blob.mode or (os.name == "nt" and blob.mode != LINK)
    return same_mode and has_id(blob.data, blob_id)
