"""What woa has written in a user's folder, so that it replaces nothing else there.

The record of a folder lies outside any workspace, so that it outlasts `woa clean`, and outside the
folder, which is to be shipped.
"""

import hashlib
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from woa.formats.stored import read_stored, write_stored
from woa.system.files import locked, replace, scratch_in, sha256_of, unused_name
from woa.system.home import Home
from woa.system.progress import Reporter


class FolderRecord:
    """One folder's record. `fields` may be changed and saved while the folder is locked."""

    def __init__(self, home: Home, folder: Path) -> None:
        self.folder = folder
        self._file = Path(home.root, "delivered", f"{_id(folder)}.json")
        stored = read_stored(self._file)
        self.fields: dict[str, Any] = stored if stored.get("folder") == str(folder) else {}

    def save(self) -> None:
        write_stored(self._file, {**self.fields, "folder": self.folder})

    def of_all_folders(self) -> list[dict[str, Any]]:
        """Every folder's fields. This one may have been moved here, with its project."""
        return [read_stored(file) for file in self._file.parent.glob("*.json")]


@contextmanager
def locked_record(home: Home, folder: Path, reporter: Reporter) -> Iterator[FolderRecord]:
    real = Path(os.path.realpath(folder))
    with locked(home.lock_file(f"out-{_id(real)}"), str(folder), reporter):
        yield FolderRecord(home, real)


@contextmanager
def own_file(
    target: Path,
    home: Home,
    reporter: Reporter,
    *,
    own_hashes: Collection[str] = (),
    looks_own: Callable[[Path], bool] = lambda _: False,
) -> Iterator[Path]:
    """A new file that becomes `target`, whose name woa chose. The user's file is kept as NAME.orig.

    `looks_own` judges a file that no record has, as earlier releases kept none.
    """
    with scratch_in(target.parent) as scratch:
        scratch.mkdir()
        yield (new := scratch / target.name)
        with locked_record(home, target.parent, reporter) as record:
            files = record.fields.setdefault("files", {})
            wanted, there = sha256_of(new), hash_at(target)
            ours = [wanted, *own_hashes, *files.get(target.name, ())]
            if there and there not in ours:
                elsewhere = (it.get("files", {}) for it in record.of_all_folders())
                is_moved = any(there in it.get(target.name, ()) for it in elsewhere)
                if is_moved or (target.name not in files and looks_own(target)):
                    ours.append(there)
            make_room(target, target.parent, ours, reporter)
            # If woa is killed, the file is one or the other.
            files[target.name] = sorted({wanted, there or wanted}.intersection(ours))
            record.save()
            if hash_at(target) != wanted or os.access(new, os.X_OK) > os.access(target, os.X_OK):
                replace(new, target)


def make_room(target: Path, folder: Path, ours: Collection[str], reporter: Reporter) -> None:
    """Rename whatever is in the way that woa did not write, or that has been edited since."""
    parents = [path for path in target.parents if path.is_relative_to(folder) and path != folder]
    in_the_way = [path for path in parents if os.path.lexists(path) and not path.is_dir()]
    if os.path.lexists(target) and hash_at(target) not in ours:
        in_the_way.append(target)
    for path in in_the_way:
        kept = unused_name(Path(f"{path}.orig"))
        replace(path, kept)
        reporter.warn(f"{path} was not as woa left it, so it is kept as {kept.name}")


def hash_at(path: Path) -> str | None:
    return sha256_of(path) if path.is_file() and not path.is_symlink() else None


def _id(folder: Path) -> str:
    return hashlib.sha256(os.fsencode(os.path.normcase(folder))).hexdigest()[:6]
