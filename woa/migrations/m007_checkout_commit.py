"""The first release kept no notes on a checkout, only a ref to its commit in the repository."""

from collections.abc import Callable
from pathlib import Path


def commit_of(tree: Path, resolve: Callable[[str], str]) -> str:
    """The commit that woa checked out there, or "". `resolve` asks the tree's git for a ref."""
    return resolve("refs/woa/checked-out") if (tree / ".git/refs/woa").is_dir() else ""
