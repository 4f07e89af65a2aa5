"""Shows a project's tree to configure, which cannot take a source folder with a space in its path.

A tree that has its `configure` is reached through a link. One that has only `configure.ac` is
copied, so that autoreconf writes nothing into it.
"""

import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from woa.errors import UsageError
from woa.formats.stored import read_stored, write_stored
from woa.system.files import fingerprint, remove, staged
from woa.system.links import is_link, link_directory

_RECORD = ".woa-copied.json"


def show_source(tree: Path, place: Path, skipped: Collection[Path]) -> None:
    """Make `place` stand for the tree as it is now. A copy leaves out the `skipped` folders."""
    if (tree / "configure").is_file():
        if not is_link(place):
            remove(place)
        link_directory(place, tree)
    elif (tree / "configure.ac").is_file() or (tree / "configure.in").is_file():
        if is_link(place):
            remove(place)
        _copy(tree, place, {folder.resolve() for folder in skipped})
    else:
        raise UsageError(
            "not-a-project",
            f"{tree} has neither configure nor configure.ac",
            "Point the recipe's source at the folder that has one, or replace [autotools] with "
            "[cmake], [meson] or [build].",
        )


def _copy(tree: Path, place: Path, skipped: set[Path]) -> None:
    """Copy what has changed since the last time. What autoreconf has made there stays."""
    before = read_stored(place / _RECORD).get("files", {})
    files = _files(tree.resolve(), "", skipped)
    now = {name: fingerprint(tree / name) for name in files}
    for name in before.keys() - now.keys():
        remove(place / name)
    for name, state in now.items():
        if before.get(name) != state or not (place / name).is_file():
            if (place / name).is_dir():
                remove(place / name)
            with staged(place / name) as partial:
                # The first copy keeps the files' order in time. A later one is news to make.
                (shutil.copy if before else shutil.copy2)(tree / name, partial)
    write_stored(place / _RECORD, {"files": now})


def _files(folder: Path, prefix: str, skipped: set[Path]) -> Iterator[str]:
    """The files below a folder, through its links, except those that lead back up."""
    for entry in sorted(folder.iterdir()):
        real = Path(os.path.realpath(entry))
        if entry.name == ".git" or real in skipped:
            continue
        if entry.is_file():
            yield prefix + entry.name
        elif entry.is_dir() and not folder.is_relative_to(real):
            yield from _files(real, f"{prefix}{entry.name}/", skipped | {folder})
