"""What a source tree holds: its files, and what is in them."""

import hashlib
import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePath

from woa.system.files import extended_length, sha256_of
from woa.system.links import is_link
from woa.system.partials import is_partial

# For each file's path, "STAMP HASH". The stamp is its size and times, and spares hashing it again.
Contents = dict[str, str]

_SORT_KEY = os.path.normcase if os.name == "nt" else None
_LARGEST_HASHED = 64 << 20
# A file that is this new can change again without getting another time.
_TOO_NEW_NS = 2_000_000_000


def is_source(entry: os.DirEntry[str]) -> bool:
    """Whether an entry is the project's own, and not git's, Python's, Bazel's or woa's."""
    name = entry.name
    if name[0] == ".":
        return name != ".git" and not is_partial(name)
    return name != "__pycache__" and not (name.startswith("bazel-") and is_link(entry))


def entries(
    tops: Iterable[str | PurePath],
    skipped: Iterable[PurePath] = (),
    is_wanted: Callable[[os.DirEntry[str]], bool] = is_source,
    *,
    repeat: bool = False,
) -> Iterator[tuple[str, os.stat_result]]:
    """Every file and folder at or below `tops`, but nothing below the `skipped` folders.

    Links are followed, unless they lead back up. With `repeat`, a folder comes under each name.
    """
    seen = set(_ids(skipped))
    for top in tops:
        above = frozenset(_ids(Path(top).resolve().parents))
        waiting = [(iter([extended_length(os.fspath(top))]), above)]
        while waiting:
            paths, above = waiting[-1]
            for path in paths:
                try:
                    yield path, (status := os.stat(path))
                    if not stat.S_ISDIR(status.st_mode):
                        continue
                    if (folder := (status.st_dev, status.st_ino)) in seen or folder in above:
                        continue
                    with os.scandir(path) as listing:
                        below = [entry.path for entry in listing if is_wanted(entry)]
                except OSError:
                    continue
                if not repeat:
                    seen.add(folder)
                below.sort(key=_SORT_KEY)
                waiting.append((reversed(below), above | {folder} if repeat else above))
                break
            else:
                waiting.pop()


def files_to_copy(
    top: Path,
    skipped: Iterable[PurePath],
    is_wanted: Callable[[os.DirEntry[str]], bool] = is_source,
) -> dict[str, Path]:
    """The files that a copy without links would have, by their names with forward slashes."""
    start = extended_length(top)
    return {
        Path(path).relative_to(start).as_posix(): Path(path)
        for path, status in entries([top], skipped, is_wanted, repeat=True)
        if stat.S_ISREG(status.st_mode)
    }


def state_of(tops: Iterable[str | PurePath], skipped: Iterable[PurePath] = ()) -> str:
    """A digest that changes when anything at or below `tops` is touched. No file is read."""
    digest = hashlib.sha256()
    for path, status in entries(tops, skipped):
        marks = [status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        digest.update(os.fsencode(f"{path} {'' if stat.S_ISDIR(marks[0]) else marks}\n"))
    return digest.hexdigest()


def stamps_of(tops: Iterable[str | PurePath], skipped: Iterable[PurePath] = ()) -> dict[str, str]:
    """The size and times of each file. The change time tells even of a copy that keeps its time."""
    return {
        path: f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
        for path, status in entries(tops, skipped)
        if stat.S_ISREG(status.st_mode)
    }


def times_in(stamp: str) -> tuple[int, int]:
    """When a file was last modified, and when it was last changed in any way."""
    _, modified, changed = stamp.split(":")
    return int(modified), int(changed)


def contents_of(stamps: Mapping[str, str], known: Mapping[str, str]) -> Contents:
    """The contents of these files. Only those are read whose stamps differ from the `known`."""
    contents, recent = {}, time.time_ns() - _TOO_NEW_NS
    for path, stamp in stamps.items():
        if (entry := known.get(path, "")).startswith(f"{stamp} "):
            contents[path] = entry
            continue
        size, (modified, changed) = int(stamp.partition(":")[0]), times_in(stamp)
        digest = f"{size}:{modified}"
        with suppress(OSError):
            if size <= _LARGEST_HASHED:
                digest = sha256_of(Path(path))[:32]
        contents[path] = f"{stamp if max(modified, changed) < recent else '-'} {digest}"
    return contents


def hashes_in(contents: Contents) -> dict[str, str]:
    return {path: entry.partition(" ")[2] for path, entry in contents.items()}


def _ids(folders: Iterable[PurePath]) -> Iterator[tuple[int, int]]:
    for folder in folders:
        with suppress(OSError):
            status = os.stat(folder)
            yield status.st_dev, status.st_ino
