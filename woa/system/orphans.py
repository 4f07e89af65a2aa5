"""Sees to it that no child outlives a woa that is killed, and writes beside the next run."""

import atexit
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from woa.system import reaper

# It reads the child's id and then a word from woa. If the pipe ends first, woa is dead.
_WATCHER = 'read -r child && [ -n "$child" ] && ! read -r _ && exec "$@" "$child"'
# The locks that watchers inherit, and so hold until they have done their work.
_locks: list[int] = []

if sys.platform == "win32":

    @contextmanager
    def ending_with_woa() -> Iterator[dict[str, Any]]:
        """Popen's options for one child, which is killed if woa dies before the block ends."""
        _job()
        yield {}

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
    def ending_with_woa() -> Iterator[dict[str, Any]]:
        """Popen's options for one child, which is killed if woa dies before the block ends."""
        argv = ["/bin/sh", "-c", _WATCHER, "sh", sys.executable, "-IS", reaper.__file__]
        quiet = subprocess.DEVNULL
        watcher = subprocess.Popen(
            argv,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=quiet,
            stderr=quiet,
            cwd="/",
            start_new_session=True,
            pass_fds=tuple(_locks),
        )
        assert watcher.stdin
        pipe = watcher.stdin.fileno()
        try:
            # The child tells its id itself, as woa may die the moment that it has started one.
            yield {"preexec_fn": lambda: os.write(pipe, b"%d\n" % os.getpid())}
        except KeyboardInterrupt:
            # Ctrl-C may have come before anyone was waiting for the child.
            watcher.stdin.close()
            raise
        finally:
            with suppress(OSError, ValueError), watcher.stdin:
                watcher.stdin.write(b"\n")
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
