"""The interpreters and environments that woa keeps under WOA_HOME, each named by its inputs."""

import hashlib
import json
import os
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from woa.system.files import locked, remove, replace, staged
from woa.system.home import Home
from woa.system.progress import Reporter

_SECONDS_KEPT = 30 * 24 * 3600


def digest(*values: object) -> str:
    """A short name for these values. Windows' paths have little room."""
    return hashlib.sha256(json.dumps(values, default=str).encode()).hexdigest()[:12]


def cache_path(home: Home, name: str) -> Path:
    # The number is the format's: another layout gets another folder.
    return Path(home.python, "1", name)


@contextmanager
def scratch_folder(home: Home) -> Iterator[Path]:
    """A folder for one use. The next use deletes any that a killed woa has left."""
    from filelock import FileLock

    home.create()
    folder = cache_path(home, f"tmp-{secrets.token_hex(4)}")
    folder.parent.mkdir(parents=True, exist_ok=True)
    for other in folder.parent.glob("tmp-????????"):
        _remove_scratch(other)
    try:
        # The lock comes before the folder, and the system frees it when its owner dies.
        with FileLock(folder.with_suffix(".lock")):
            folder.mkdir()
            yield folder
    finally:
        _remove_scratch(folder)


def _remove_scratch(folder: Path) -> None:
    """Delete it, unless its owner lives or a virus scanner holds a file."""
    from filelock import FileLock

    with suppress(OSError):  # filelock's Timeout is one.
        with FileLock(folder.with_suffix(".lock"), timeout=0):
            remove(folder)
        remove(folder.with_suffix(".lock"))


def renew(path: Path) -> bool:
    """Mark an entry as used today, and tell whether it exists."""
    with suppress(OSError):
        os.utime(path)
    return path.exists()


def cached_folder(
    home: Home, name: str, witness: str, fill: Callable[[Path], None], reporter: Reporter
) -> Path:
    """The folder `name`. Unless it has the file `witness`, `fill` makes it afresh."""
    folder = cache_path(home, name)
    if not (renew(folder) and (folder / witness).is_file()):
        with locked(home.lock_file(f"python-{name}"), "that Python", reporter):
            if not (folder / witness).is_file():
                _discard(folder)
                with staged(folder) as partial:
                    partial.mkdir()
                    fill(partial)
                _discard_unused(folder.parent)
    return folder


def _discard_unused(cache: Path) -> None:
    for entry in list(cache.iterdir()):
        with suppress(OSError):  # Another woa may be doing the same.
            if entry.stat().st_mtime + _SECONDS_KEPT < time.time():
                _discard(entry)


def _discard(entry: Path) -> None:
    """Rename it first, so that half of a folder is never taken for a whole one."""
    if entry.exists():
        doomed = entry.with_name(f".{entry.name}.old")
        remove(doomed)
        replace(entry, doomed)
        remove(doomed)
