"""Reads what the agents send. stack.h has the layout."""

import struct
from collections.abc import Callable
from pathlib import PureWindowsPath
from typing import NamedTuple

ABORTED = 3
_NO_DISPLAY = 0xE0776F61
_HEADER = struct.Struct("<3Q4I520s128s128s")
_FRAME = struct.Struct("<Q520s128s")
_MOST_FRAMES = 64
_MOST_KEPT = 256


class StackFrame(NamedTuple):
    """A place in a module. Outside any module, `offset` is the address."""

    module: PureWindowsPath | None
    offset: int
    export: str


class Crash(NamedTuple):
    """A stack, and the status with which its process ends if nothing handles the cause.

    `address` is what an access violation touched. `is_stuck` means that the last frame has no
    unwind data. `missing` names a stub of Wine's.
    """

    program: PureWindowsPath
    is_first_process: bool
    status: int
    address: int
    missing: str
    is_stuck: bool
    frames: list[StackFrame]


class CrashReports:
    """Keeps each process's latest report of each status. A process is the launcher's handle.

    `windowless` is the first program that could not create a window. `on_windowless` hears of it.
    """

    def __init__(self) -> None:
        self.windowless = ""
        self.on_windowless: Callable[[str], object] = len
        self._unread = b""
        self._latest: dict[tuple[int, int], bytes] = {}

    def add(self, data: bytes) -> None:
        self._unread += data
        while len(self._unread) >= _HEADER.size:
            process, _, _, status, _, _, count, *_ = _HEADER.unpack_from(self._unread)
            size = _HEADER.size + min(count, _MOST_FRAMES) * _FRAME.size
            if len(self._unread) < size:
                return
            if status == _NO_DISPLAY and not self.windowless:
                self.windowless = _crash(self._unread[:size]).program.name
                self.on_windowless(self.windowless)
            self._latest.pop((process, status), None)
            self._latest[process, status], self._unread = self._unread[:size], self._unread[size:]
            if len(self._latest) > _MOST_KEPT:
                del self._latest[next(iter(self._latest))]

    def fatal(self, status_of: Callable[[int], int]) -> list[Crash]:
        """The reports that came true, the earliest first. Each process is asked about once."""
        ends = {process: status_of(process) for process in {p for p, _ in self._latest if p}}
        return [_crash(data) for (p, status), data in self._latest.items() if ends.get(p) == status]


def _crash(data: bytes) -> Crash:
    _, _, address, status, first, stuck, _, program, dll, function = _HEADER.unpack_from(data)
    frames = [
        StackFrame(_path(module) if any(module) else None, offset, _text(export))
        for offset, module, export in _FRAME.iter_unpack(data[_HEADER.size :])
    ]
    missing = f"{_text(dll)}!{_text(function) or address}" if any(dll) else ""
    return Crash(_path(program), bool(first), status, address, missing, bool(stuck), frames)


def _text(field: bytes) -> str:
    return field.partition(b"\0")[0].decode(errors="replace")


def _path(field: bytes) -> PureWindowsPath:
    return PureWindowsPath(field.decode("utf-16-le", "replace").partition("\0")[0])
