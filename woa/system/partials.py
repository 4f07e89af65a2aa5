"""The names of files and folders on their way in or out, and telling which a kill has left."""

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_NAME = re.compile(r"\.woa-[0-9a-f]{8}\.part")
# Windows cannot lock a folder. It deletes no open file, and age tells for the rest.
_SECONDS_UNTIL_ABANDONED = 600
_PAUSES = (0.001, 0.01, 0.1)


def is_partial(name: str) -> bool:
    return name.endswith(".part") and bool(_NAME.fullmatch(name))


@contextmanager
def new_partial(folder: Path) -> Iterator[Path]:
    """An unused path in a folder, which no other woa takes for abandoned meanwhile."""
    for pause in (*_PAUSES, None):
        with _locking(folder, exclusive=False) as locked:
            # A woa that looks for abandoned files has the folder only for a moment.
            if locked is not False or pause is None:
                yield folder / f".woa-{os.urandom(4).hex()}.part"
                return
        time.sleep(pause)


def abandoned_partials(folder: Path) -> list[Path]:
    """The partial files in a folder, unless a living woa is writing there."""
    with suppress(OSError):
        # Listed first: a file that appears while the folder is locked is not abandoned.
        found = [folder / name for name in os.listdir(folder) if is_partial(name)]
        if sys.platform == "win32":
            limit = time.time() - _SECONDS_UNTIL_ABANDONED
            return [path for path in found if path.lstat().st_mtime < limit]
        if found:
            with _locking(folder, exclusive=True) as alone:
                return found if alone else []
    return []


@contextmanager
def _locking(folder: Path, exclusive: bool) -> Iterator[bool | None]:
    """Lock a folder. False if somebody else has it, and None if it cannot be locked at all."""
    descriptor, locked = None, None
    try:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                # Never waiting: a user's flock(1) may hold the folder for as long as woa runs.
                mode = fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH
                try:
                    fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
                    locked = True
                except BlockingIOError:
                    locked = False
        yield locked
    finally:
        if descriptor is not None:
            os.close(descriptor)
