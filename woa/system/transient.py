"""A file in which a child writes secrets, and which does not outlast even a killed woa."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from woa.system.files import remove
from woa.system.orphans import breaking_away
from woa.system.process import Command, start

# Its input ends when woa does. The child that had the file open may take a moment to die.
_JANITOR = """
import os, sys, time
for _ in range(0 if sys.stdin.read() else 100):
    try:
        os.remove(sys.argv[1])
    except PermissionError:
        time.sleep(0.1)
    else:
        break
"""


@contextmanager
def transient_file(path: Path) -> Iterator[None]:
    """Let a child write to `path` within the block, and nothing stay there afterwards."""
    remove(path)
    try:
        with _nameless(path) if sys.platform == "linux" else _with_janitor(path):
            yield
    finally:
        remove(path)


@contextmanager
def _nameless(path: Path) -> Iterator[None]:
    with tempfile.TemporaryFile(dir=path.parent) as file:
        path.symlink_to(f"/proc/{os.readlink('/proc/self')}/fd/{file.fileno()}")
        yield


@contextmanager
def _with_janitor(path: Path) -> Iterator[None]:
    apart: dict[str, object] = {"start_new_session": True}
    if sys.platform == "win32":
        flags = subprocess.CREATE_BREAKAWAY_FROM_JOB | subprocess.CREATE_NO_WINDOW
        apart = {"creationflags": flags}
    command = Command([sys.executable, "-IS", "-c", _JANITOR, path])
    quiet = subprocess.DEVNULL
    with breaking_away():
        janitor = start(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, **apart)
    try:
        yield
    finally:
        janitor.communicate(b"done")
