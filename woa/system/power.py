"""Keeps Windows from sleeping through a five-hour build."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

_CONTINUOUS = 0x80000000
_SYSTEM_REQUIRED = 0x1


@contextmanager
def staying_awake() -> Iterator[None]:
    """Keep Windows from sleeping. The screen may still turn off."""
    _request(_CONTINUOUS | _SYSTEM_REQUIRED)
    try:
        yield
    finally:
        _request(_CONTINUOUS)


def _request(state: int) -> None:
    if sys.platform == "win32":
        import ctypes

        ctypes.WinDLL("kernel32").SetThreadExecutionState(ctypes.c_uint32(state))
