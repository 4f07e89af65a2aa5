"""Inventories: what each file of a folder holds, by which woa tells its own from the user's."""

import hashlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from woa.patching.model import EXECUTABLE, LINK, Blob
from woa.system.files import extended_length, sha256_of, walk
from woa.system.links import is_link
from woa.system.partials import is_partial

# Each file's signature, by its path with forward slashes.
Inventory = dict[str, str]
FOLDER = "folder"
RUNS = "+x"
_LINK = "link:"


def signature(path: Path) -> str | None:
    """A file's hash and whether it runs, or a link's target. None if nothing is there."""
    path = Path(extended_length(path))
    try:
        mode = path.lstat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    if is_link(path):
        return _LINK + os.readlink(path)
    if not stat.S_ISREG(mode):
        return FOLDER if stat.S_ISDIR(mode) else "special"
    return sha256_of(path) + (RUNS if mode & stat.S_IXUSR and os.name != "nt" else "")


def blob_signature(blob: Blob | None) -> str | None:
    if blob is None:
        return None
    if blob.mode == LINK:
        return _LINK + os.fsdecode(blob.data)
    return hashlib.sha256(blob.data).hexdigest() + (RUNS if blob.mode == EXECUTABLE else "")


def take_inventory(folder: Path, without: str = "") -> Inventory:
    """The inventory of all in a folder, but for its entry `without`."""
    return {name: signature(folder / name) or "" for name in names_below(folder, without)}


def names_below(folder: Path, without: str = "") -> Iterator[str]:
    for name in sorted(set(os.listdir(extended_length(folder))) - {without}):
        top = folder / name
        for path in [top] if is_link(top) or not top.is_dir() else walk(top):
            yield path.relative_to(folder).as_posix()


def is_litter(name: str) -> bool:
    """Whether a file is Python's cache, or one that woa has left half written."""
    *folders, last = name.split("/")
    return (folders[-1:] == ["__pycache__"] and ".pyc" in last) or is_partial(last)
