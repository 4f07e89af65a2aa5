"""The interpreters and environments that woa keeps under WOA_HOME, each named by its inputs."""

import hashlib
import json
import os
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from woa.errors import WoaError
from woa.system.files import discard, locked, scratch_folder, staged
from woa.system.home import Home
from woa.system.progress import Reporter

_SECONDS_KEPT = 30 * 24 * 3600


def digest(*values: object) -> str:
    """A short name for these values. Windows' paths have little room."""
    return hashlib.sha256(json.dumps(values, default=str).encode()).hexdigest()[:12]


def cache_path(home: Home, name: str) -> Path:
    # The number is the format's: another layout gets another folder.
    return Path(home.python, "1", name)


def python_scratch(home: Home) -> AbstractContextManager[Path]:
    """A folder for one use, on the same disk as the interpreters, whose files it may link."""
    home.create()
    return scratch_folder(cache_path(home, ""))


def renew(path: Path) -> bool:
    """Mark an entry as used today, and tell whether it exists."""
    with suppress(OSError):
        os.utime(path)
    return path.exists()


def cached_folder(
    home: Home, name: str, marker: str, fill: Callable[[Path], None], reporter: Reporter
) -> Path:
    """The cached folder `name`. `fill` builds it when the file `marker` is missing."""
    folder = cache_path(home, name)
    if not (renew(folder) and (folder / marker).is_file()):
        with locked(home.lock_file(f"python-{name}"), "that Python", reporter):
            if not (folder / marker).is_file():
                discard(folder)
                with staged(folder) as partial:
                    partial.mkdir()
                    fill(partial)
                discard_unused(folder.parent)
    return folder


def discard_unused(cache: Path) -> None:
    """Delete the entries of a cache that nothing has renewed for 30 days."""
    for entry in list(cache.iterdir()):
        with suppress(OSError, WoaError):  # Another woa may be doing the same.
            if entry.stat().st_mtime + _SECONDS_KEPT < time.time():
                discard(entry)
