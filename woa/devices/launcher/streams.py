"""A program's streams on this side: woa's own, or a listener that hears each line."""

import os
import select
import sys
from collections.abc import Callable

from woa.system.echo import echo

Sink = Callable[[bytes], object]

_INPUT_PIECE = 1 << 18
_LONGEST_LINE = 1 << 16
_KEPT_FOR_RESULT = 16 << 20
_KEPT_BESIDE_LISTENER = 1 << 16


def read_input() -> bytes:
    """The next piece of woa's own input. Its parent may have made that non-blocking."""
    while True:
        try:
            return os.read(0, _INPUT_PIECE)
        except BlockingIOError:
            select.select([0], [], [])


def write_to(descriptor: int) -> Sink:
    """Passes a program's bytes to one of woa's own streams."""

    def write(data: bytes) -> None:
        while data:
            try:
                data = data[os.write(descriptor, data) :]
            except BlockingIOError:
                select.select([], [descriptor], [])
            except OSError as error:
                if descriptor == 1:
                    raise OSError(error.errno, error.strerror, "standard output") from error
                return  # As for woa's own messages, the work goes on without standard error.

    return write


def abandon_stalled_errors() -> None:
    """Close standard error if nobody reads it, so that woa's last message cannot block."""
    if sys.platform != "win32" and not select.select([], [2], [], 1)[1]:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


class Lines:
    """Keeps the end of a stream, and tells a listener each line. A very long one comes in parts."""

    def __init__(self, on_line: Callable[[str], None] | None) -> None:
        self._on_line = on_line
        self._most = _KEPT_BESIDE_LISTENER if on_line else _KEPT_FOR_RESULT
        self._kept = bytearray()
        self._untold = b""

    def add(self, data: bytes) -> None:
        self._kept += data
        del self._kept[: -self._most]
        if self._on_line:
            self._untold += data
            end = self._untold.rfind(b"\n") + 1
            self._tell(len(self._untold) if len(self._untold) - end > _LONGEST_LINE else end)

    def end(self) -> bytes:
        self._tell(len(self._untold))
        return bytes(self._kept)

    def _tell(self, end: int) -> None:
        whole, self._untold = self._untold[:end], self._untold[end:]
        if self._on_line:
            for line in whole.splitlines():
                text = line.decode(errors="replace")
                echo(text)
                self._on_line(text)
