"""Makes every ending orderly, whatever the state of the streams and whenever Ctrl-C comes."""

import _thread
import io
import os
import signal
import sys
from contextlib import suppress
from typing import Any, NoReturn

_SECONDS_TO_GIVE_UP = 1
# A pipe that is ready takes this much without blocking.
_PIECE = 4096 if sys.platform == "linux" else 512
_interrupted = False


class _Stream(io.RawIOBase):
    """Standard output or error on Unix. It has no buffer, whose lock a stalled thread would hold.

    A reader that stalls is waited for until Ctrl-C. Without standard error the work goes on.
    """

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._dead = False

    def fileno(self) -> int:
        return self._descriptor

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return os.isatty(self._descriptor)

    def write(self, data: Any) -> int:
        from select import select

        left = memoryview(data)
        try:
            while left and not self._dead:
                if select([], [self._descriptor], [], _SECONDS_TO_GIVE_UP)[1]:
                    with suppress(BlockingIOError):
                        left = left[os.write(self._descriptor, left[:_PIECE]) :]
                else:
                    self._dead = _interrupted
        except OSError as error:
            self._dead = True
            if self._descriptor == 1:
                raise OSError(error.errno, error.strerror, "standard output") from error
        return len(data)


def prepare() -> None:
    """Take over the signals and the streams."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        # Children have a session of their own, so only woa can stop them. nohup is respected.
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)
    sys.unraisablehook = _unraisable
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        stream = getattr(sys, name)
        if stream is None:
            # It is closed, and the next file that woa opens would take its number.
            stream = open(os.devnull, "r" if descriptor == 0 else "w")  # noqa: SIM115
            os.set_inheritable(stream.fileno(), True)
            setattr(sys, name, stream)
        elif descriptor and sys.platform != "win32":
            raw: Any = _Stream(descriptor)
            setattr(sys, name, io.TextIOWrapper(raw, stream.encoding, write_through=True))


def was_interrupted() -> bool:
    return _interrupted


def leave(code: int) -> NoReturn:
    """Exit. Python would report a stream that it cannot flush, and exit with 120."""
    signal.signal(signal.SIGINT, lambda *_: os._exit(code))
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            if stream is sys.stdout:
                code = code or 1
    sys.exit(code)


def _interrupt(*_: object) -> NoReturn:
    global _interrupted
    _interrupted = True
    raise KeyboardInterrupt


def _unraisable(problem: Any) -> None:
    """Repeat a Ctrl-C that came inside a finalizer, where Python prints and drops it."""
    if isinstance(problem.exc_value, KeyboardInterrupt):
        _thread.start_new_thread(_thread.interrupt_main, ())
    elif not _interrupted:
        sys.__unraisablehook__(problem)
