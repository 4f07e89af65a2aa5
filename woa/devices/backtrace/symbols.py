"""Finds the function, file and line of a place in one of this machine's binaries."""

import bisect
import ctypes
import struct
import sys
from contextlib import suppress
from pathlib import Path

from woa.formats.coff import CODE, Coff
from woa.formats.dwarf import LineTable
from woa.formats.pe import DamagedBinary

_CXX_LIBRARY = "libc++abi.dylib" if sys.platform == "darwin" else "libstdc++.so.6"


class Symbols:
    """A binary's symbol table and DWARF lines. One that is stripped or unreadable names nothing."""

    def __init__(self, binary: Path) -> None:
        self._functions: list[tuple[int, str]] = []
        self._lines = LineTable({})
        self._base = 0
        with suppress(OSError, DamagedBinary, struct.error):
            self._read(Coff(binary.read_bytes()))

    def function(self, offset: int) -> str:
        index = bisect.bisect_right(self._functions, offset, key=lambda symbol: symbol[0])
        return self._functions[index - 1][1] if index else ""

    def source(self, offset: int) -> str:
        found = self._lines.find(self._base + offset)
        return f"{found[0]}:{found[1]}" if found else ""

    def _read(self, coff: Coff) -> None:
        for symbol in coff.symbols():
            section = coff.sections[symbol.section - 1]
            # Sections and the assembler's labels have symbols too.
            if symbol.section > 0 and section.flags & CODE and symbol.name[:1] not in ".$":
                self._functions.append((section.address + symbol.value, symbol.name))
        self._functions.sort()
        (self._base,) = struct.unpack_from("<Q", coff.data, coff.header + 44)
        self._lines = LineTable(
            {s.name: coff.contents(s)[: s.memory_size] for s in coff.sections if s.is_debug}
        )


def demangled(name: str) -> str:
    """A C++ function's name as it is written, by the host's C++ library. Windows has none."""
    if not name.startswith("_Z"):
        return name
    try:
        demangle = ctypes.CDLL(_CXX_LIBRARY)["__cxa_demangle"]
    except OSError:
        return name
    demangle.restype = ctypes.c_char_p
    plain = demangle(name.encode(errors="replace"), None, None, None)
    return plain.decode(errors="replace") if plain else name
