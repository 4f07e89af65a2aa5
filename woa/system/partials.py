"""The names of files and folders on their way in or out, and telling which a kill has left."""

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_NAME = re.compile(r"\.woa-[0-9a-f]{8}\.(zip-)?part")
# Windows cannot lock a folder. It deletes no open file, and age tells for the rest.
_SECONDS_UNTIL_ABANDONED = 600


def is_partial(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


@contextmanager
def new_partial(folder: Path) -> Iterator[Path]:
    """An unused path in a folder, which no other woa takes for abandoned meanwhile."""
    with _locking(folder, exclusive=False):
        yield folder / f".woa-{os.urandom(4).hex()}.part"


def abandoned_partials(folder: Path) -> list[Path]:
    """The partial files in a folder, unless a living woa is writing there."""
    with suppress(OSError), _locking(folder, exclusive=True) as alone:
        found = [folder / name for name in os.listdir(folder) if is_partial(name)]
        if alone:
            return found
        if sys.platform == "win32":
            limit = time.time() - _SECONDS_UNTIL_ABANDONED
            return [path for path in found if path.lstat().st_mtime < limit]
    return []


@contextmanager
def _locking(folder: Path, exclusive: bool) -> Iterator[bool]:
    """Lock a folder if that can be done, and tell whether it could."""
    descriptor, locked = None, False
    try:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                # Never waiting: a user's flock(1) may hold the folder for as long as woa runs.
                mode = fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH
                fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
                locked = True
        yield locked
    finally:
        if descriptor is not None:
            os.close(descriptor)
