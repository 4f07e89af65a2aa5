"""Makes a folder of woa's hold certain files, and touches only those that differ."""

import os
from collections.abc import Mapping
from pathlib import Path

from woa.system.files import copy_file, remove, walk

# The file to copy, by its path in the folder, with forward slashes.
Files = Mapping[str, Path]
_BLOCK = 1 << 18


def files_in(folder: Path) -> dict[str, Path]:
    paths = walk(folder) if folder.is_dir() else ()
    return {path.relative_to(folder).as_posix(): path for path in paths}


def same_content(one: Path, other: Path) -> bool:
    if not (one.is_file() and other.is_file()) or one.stat().st_size != other.stat().st_size:
        return False
    # filecmp would remember its answer by size and time.
    with one.open("rb") as first, other.open("rb") as second:
        while block := first.read(_BLOCK):
            if block != second.read(_BLOCK):
                return False
    return True


def holds(folder: Path, files: Files) -> bool:
    """Whether the folder has these files and no others."""
    present = files_in(folder)
    return present.keys() == files.keys() and all(
        same_content(path, present[name]) for name, path in files.items()
    )


def fill(folder: Path, files: Files) -> None:
    for name in files_in(folder).keys() - files.keys():
        remove_with_parents(folder / name, folder)
    folder.mkdir(parents=True, exist_ok=True)
    for name, path in files.items():
        update(path, folder / name)


def update(source: Path, target: Path) -> None:
    """Copy a file, unless the target is the same. Build systems go by its time."""
    if not same_content(source, target):
        copy_file(source, target, executable=os.access(source, os.X_OK))


def remove_with_parents(file: Path, root: Path) -> None:
    """Delete a file, and the folders below `root` that this leaves empty."""
    remove(file)
    for folder in file.parents:
        if folder == root or folder.is_symlink() or any(folder.iterdir()):
            return
        folder.rmdir()
