"""Windows programs and DLLs: their machine, imports and exports.

pefile wants the whole file at hand. This reads a few ranges, so it also works on a 600 MB member
of a wheel.
"""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from woa.errors import UsageError

# (offset, size) -> bytes; fewer at the end of the file.
Read = Callable[[int, int], bytes]

_MACHINES = {
    0x014C: "x86",
    0x01C0: "arm",
    0x01C2: "arm",
    0x01C4: "arm",
    0x0200: "ia64",
    0x8664: "x64",
    0xA641: "arm64ec",
    0xA64E: "arm64x",
    0xAA64: "arm64",
}
# A linked hybrid claims one of these machines. Only its load configuration gives it away.
_HYBRIDS = {"x64": "arm64ec", "arm64": "arm64x"}
_HYBRID_POINTER = 0xC8
IMPORTS, RESOURCES, RELOCATIONS, THREAD_STORAGE = 1, 2, 5, 9
_EXPORTS, _SIGNATURE, _LOAD_CONFIG, _DELAY_IMPORTS, _DOTNET = 0, 4, 10, 13, 14
_PE32, _PE32_PLUS = 0x10B, 0x20B
_DLL = 0x2000
EXECUTABLE = 0x20000000
_IL_ONLY, _NEEDS_32_BITS = 1, 2
_MOST_SECTIONS = 256
_MOST_DLLS = 4096
_MOST_EXPORTS = 1 << 16


class DamagedBinary(Exception):
    """The file starts as a binary does, but its tables make no sense."""


@dataclass(frozen=True)
class Export:
    name: str
    is_data: bool
    address: int = field(default=0, compare=False)


class Section(NamedTuple):
    memory_size: int
    address: int
    file_size: int
    offset: int
    flags: int


class Header(NamedTuple):
    """Fields of the file header and the optional header that the loader checks."""

    flags: int
    entry: int
    section_alignment: int
    file_alignment: int
    subsystem_major: int
    subsystem_minor: int
    image_size: int
    headers_size: int
    subsystem: int
    dll_flags: int

    @property
    def subsystem_version(self) -> tuple[int, int]:
        return self.subsystem_major, self.subsystem_minor


def machine_of(path: Path) -> str | None:
    """A PE file's machine: "arm64", "x64", "x86", "arm64ec" or "arm64x". None if it is no PE."""
    with open_binary(path) as read:
        image = Image.find(read)
        return image.machine() if image else None


def imports_of(path: Path) -> list[str]:
    """The DLLs that must be found at load. A file that is not a PE has none."""
    with open_binary(path) as read:
        image = Image.find(read)
        return image.imports() if image else []


def exports_of(path: Path) -> list[Export]:
    with open_binary(path) as read:
        image = Image.find(read)
        if image is None:
            raise DamagedBinary("it has no PE header")
        return image.exports()


def machine_name(code: int) -> str:
    return _MACHINES.get(code, f"machine 0x{code:04x}")


class Image:
    @classmethod
    def find(cls, read: Read) -> "Image | None":
        start = read(0, 64)
        if len(start) < 64 or not start.startswith(b"MZ"):
            return None
        header = int.from_bytes(start[60:], "little")
        return cls(read, header + 4) if read(header, 4) == b"PE\0\0" else None

    def __init__(self, read: Read, header: int) -> None:
        self._read = read
        self._code, sections, optional_size, flags, magic = self._fields("<HH12xHHH", header)
        self.is_dll = bool(flags & _DLL)
        if magic not in (_PE32, _PE32_PLUS):
            raise DamagedBinary("its header is neither PE32 nor PE32+")
        self.is_wide = magic == _PE32_PLUS
        optional = header + 20
        self.header = Header(flags, *self._fields("<16xI12xII8xHH4xII4xHH", optional))
        self.base, tables = self._fields("<24xQ76xI" if self.is_wide else "<28xI60xI", optional)
        first_table = optional + (112 if self.is_wide else 96)
        self._tables = {n: self._fields("<II", first_table + 8 * n) for n in range(min(tables, 16))}
        self.is_signed = bool(self._table(_SIGNATURE))
        self.is_dotnet = bool(self._table(_DOTNET))
        self._pointer = "<Q" if self.is_wide else "<I"
        if sections > _MOST_SECTIONS:
            raise DamagedBinary(f"it claims {sections:,} sections")
        self.sections = [
            Section(*self._fields("<8x4I12xI", optional + optional_size + 40 * n))
            for n in range(sections)
        ]

    def machine(self) -> str:
        """A .NET assembly that runs on every machine gives "any"."""
        name = machine_name(self._code)
        if name == "x86" and (dotnet := self._table(_DOTNET)):
            (flags,) = self.at("<16xI", dotnet)
            return "any" if flags & (_IL_ONLY | _NEEDS_32_BITS) == _IL_ONLY else name
        if name in _HYBRIDS and self.load_config("<Q", _HYBRID_POINTER):
            return _HYBRIDS[name]
        return name

    def load_config(self, layout: str, offset: int) -> int:
        """A field of the load configuration, or 0 if that is absent or ends before the field."""
        config = self._table(_LOAD_CONFIG)
        if not config or self.at("<I", config)[0] < offset + struct.calcsize(layout):
            return 0
        return int(self.at(layout, config + offset)[0])

    def size(self) -> int:
        """How long the file must be to hold its sections."""
        return max((s.offset + s.file_size for s in self.sections if s.file_size), default=0)

    def imports(self) -> list[str]:
        return self._texts([name for (name,) in self._rows(IMPORTS, "<12xI4x")])

    def imported_symbols(self) -> Iterator[tuple[str, list[str]]]:
        """Each of those DLLs, and what is imported from it. An ordinal is given as #7."""
        size = struct.calcsize(self._pointer)
        for number, (lookups, name) in enumerate(self._rows(IMPORTS, "<I8xI4x")):
            # Without a lookup table, the loader reads the names from the address table.
            lookups = lookups or self.at("<16xI", self._table(IMPORTS) + 20 * number)[0]
            symbols = []
            for n in range(_MOST_EXPORTS if lookups else 0):
                (entry,) = self.at(self._pointer, lookups + size * n)
                if not entry:
                    break
                by_ordinal = entry >> (8 * size - 1)
                symbols.append(f"#{entry & 0xFFFF}" if by_ordinal else self._text(entry + 2, 4096))
            yield self._text(name, 260), symbols

    def delayed_imports(self) -> list[str]:
        # Old linkers wrote addresses here in place of offsets from the image's base.
        rows = self._rows(_DELAY_IMPORTS, "<II24x")
        return self._texts([name if relative & 1 else name - self.base for relative, name in rows])

    def exports(self) -> list[Export]:
        """The exports that have names."""

        def is_code(address: int) -> bool:
            return self._is_forward(address) or bool(self.section_at(address).flags & EXECUTABLE)

        named, _ = self._export_addresses()
        return [Export(name, not is_code(address), address) for name, address in named.items()]

    def importable(self) -> dict[str, str]:
        """Each export by name and by ordinal, as #7, with the DLL.NAME that it forwards to."""
        named, numbered = self._export_addresses()
        return {
            symbol: self._text(address, 4096) if self._is_forward(address) else ""
            for symbol, address in (named | numbered).items()
        }

    def table(self, index: int) -> tuple[int, int]:
        """The address and size of one of the header's tables. Both are 0 if it is absent."""
        address, size = self._tables.get(index, (0, 0))
        return address, size

    def _table(self, index: int) -> int:
        return self.table(index)[0]

    def _export_addresses(self) -> tuple[dict[str, int], dict[str, int]]:
        """The exports' addresses by name, and by ordinal."""
        if not (table := self._table(_EXPORTS)):
            return {}, {}
        first, total, count, addresses_at, names_at, indexes_at = self.at("<16x6I", table)
        if max(total, count) > _MOST_EXPORTS:
            raise DamagedBinary(f"it claims {max(total, count):,} exports")
        addresses = self.at(f"<{total}I", addresses_at) if total else ()
        names = self.at(f"<{count}I", names_at) if count else ()
        indexes = self.at(f"<{count}H", indexes_at) if count else ()
        if any(index >= total for index in indexes):
            raise DamagedBinary("its export table is damaged")
        texts = {name: self._text(name, 4096) for name in sorted(names)}
        named = {texts[name]: addresses[index] for name, index in zip(names, indexes, strict=True)}
        return named, {f"#{n}": address for n, address in enumerate(addresses, first) if address}

    def _is_forward(self, address: int) -> bool:
        table, size = self.table(_EXPORTS)
        return 0 <= address - table < size

    def _rows(self, index: int, layout: str) -> Iterator[tuple[Any, ...]]:
        """The rows of a table, up to the one whose last field, the DLL's name, is zero."""
        if table := self._table(index):
            for n in range(_MOST_DLLS + 1):
                row = self.at(layout, table + n * struct.calcsize(layout))
                if not row[-1]:
                    return
                yield row
            raise DamagedBinary(f"it imports more than {_MOST_DLLS:,} DLLs")

    def _texts(self, addresses: list[int]) -> list[str]:
        # In the file's order, because going back in a compressed member is dear.
        texts = {address: self._text(address, 260) for address in sorted(addresses)}
        return list(dict.fromkeys(texts[address] for address in addresses))

    def _text(self, address: int, longest: int) -> str:
        return self.memory(address, longest).partition(b"\0")[0].decode("utf-8", "replace")

    def at(self, layout: str, address: int) -> tuple[Any, ...]:
        return struct.unpack(layout, self.memory(address, struct.calcsize(layout)))

    def memory(self, address: int, size: int) -> bytes:
        """Bytes as the loader maps them: zeros follow a section's part of the file."""
        section = self.section_at(address)
        into = address - section.address
        stored = max(0, min(size, section.file_size - into))
        return self._exactly(section.offset + into, stored).ljust(size, b"\0")

    def section_at(self, address: int) -> Section:
        for section in self.sections:
            if 0 <= address - section.address < max(section.memory_size, section.file_size):
                return section
        raise DamagedBinary("one of its tables points outside the file")

    def _fields(self, layout: str, offset: int) -> tuple[Any, ...]:
        return struct.unpack(layout, self._exactly(offset, struct.calcsize(layout)))

    def _exactly(self, offset: int, size: int) -> bytes:
        data = self._read(offset, size)
        if len(data) < size:
            raise DamagedBinary("it is cut short")
        return data


@contextmanager
def open_binary(path: Path) -> Iterator[Read]:
    """A reader of ranges of a file. Damage that is met while it is open is a UsageError."""
    with path.open("rb") as file:

        def read(offset: int, size: int) -> bytes:
            file.seek(offset)
            return file.read(size)

        try:
            yield read
        except DamagedBinary as error:
            raise UsageError(
                "damaged-binary",
                f"{path} is not a whole Windows binary: {error}",
                "Build or download it again.",
            ) from error
