"""Sees to it that no child outlives a woa that is killed, and writes beside the next run."""

import atexit
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO, Any

from woa.system import reaper

# It reads the child's id, and then an empty line from woa. If the pipe ends first, woa is dead.
_WATCHER = 'id=; while read -r line; do [ -n "$line" ] || exit; id=$line; done; exec "$@" $id'
# The locks that watchers inherit, and so hold until they have done their work.
_locks: list[int] = []


class Guard(dict[str, Any]):
    """Popen's options for one child, which is killed if woa dies."""

    def __init__(self, to_watcher: IO[bytes] | None = None, **options: Any) -> None:
        super().__init__(options)
        self._to_watcher = to_watcher

    def started(self, child: int) -> None:
        """Tell the watcher the child's id."""
        if self._to_watcher:
            self._to_watcher.write(b"%d\n" % child)


if sys.platform == "win32":

    @contextmanager
    def ending_with_woa() -> Iterator[Guard]:
        """The guard for one child, which is killed if woa dies before the block ends."""
        _job()
        yield Guard()

    @contextmanager
    def breaking_away() -> Iterator[None]:
        """Let a child that asks for it outlive woa. MSYS2's programs would always ask."""
        from woa.system.windows import BREAKAWAY_OK, KILL_ON_CLOSE, set_job_limits

        set_job_limits(_job(), KILL_ON_CLOSE | BREAKAWAY_OK)
        try:
            yield
        finally:
            set_job_limits(_job(), KILL_ON_CLOSE)

    @contextmanager
    def after_orphans(lock: Path) -> Iterator[None]:
        """Windows ends a killed woa's job as it releases that woa's locks."""
        yield

    @cache
    def _job() -> Any:
        from woa.system.windows import KILL_ON_CLOSE, join_new_job, set_job_limits

        job = join_new_job()
        set_job_limits(job, KILL_ON_CLOSE)
        # After an orderly end Bazel's server stays.
        atexit.register(set_job_limits, job, 0)
        return job

else:

    @contextmanager
    def ending_with_woa() -> Iterator[Guard]:
        """The guard for one child, which is killed if woa dies before the block ends."""
        argv = ["/bin/sh", "-c", _WATCHER, "sh", sys.executable, "-IS", reaper.__file__]
        reading, writing = os.pipe()
        with open(writing, "wb", 0) as to_watcher, open(reading, "rb", 0) as marker:
            watcher = subprocess.Popen(
                argv,
                stdin=marker,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
                pass_fds=tuple(_locks),
            )
            try:
                # woa may die before it can tell the child's id. So the child inherits the
                # watcher's end of the pipe, by which the reaper finds it.
                yield Guard(to_watcher, pass_fds=(reading,))
            except KeyboardInterrupt:
                # Ctrl-C may have come before anyone was waiting for the child.
                marker.close()
                to_watcher.close()
                raise
            finally:
                if not to_watcher.closed:
                    to_watcher.write(b"\n")
                watcher.wait()

    @contextmanager
    def breaking_away() -> Iterator[None]:
        """A detached child has no watcher, so nothing needs doing."""
        yield

    @contextmanager
    def after_orphans(lock: Path) -> Iterator[None]:
        """Wait until the children of a killed woa that was in this block are dead."""
        import fcntl

        with lock.open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            _locks.append(file.fileno())
            try:
                yield
            finally:
                _locks.remove(file.fileno())
