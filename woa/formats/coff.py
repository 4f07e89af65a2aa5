"""The sections and symbols of a COFF object, an import stub or a PE image, held in memory."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from woa.formats.pe import DamagedBinary, Image, machine_name

# name, size in memory, address, size, offset, relocations' offset, their count, flags
SECTION = struct.Struct("<8s5I4xH2xI")
CODE, DATA, ZEROED, LINKERS, WRITABLE = 0x20, 0x40, 0x80, 0x200, 0x80000000
EXTERNAL, STATIC, FILE, WEAK = 2, 3, 103, 105
UNDEFINED, ABSOLUTE, DEBUG = 0, -1, -2
_ANONYMOUS = b"\0\0\xff\xff"
_BIG_OBJECT = bytes.fromhex("c7a1bad1eebaa94baf20faf66aa4dcb8")
_BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_LAST_SECTION = 0xFEFF


class CoffSection(NamedTuple):
    name: str
    memory_size: int
    address: int
    size: int
    offset: int
    relocations_at: int
    relocation_count: int
    flags: int

    @property
    def is_debug(self) -> bool:
        return self.name.startswith((".debug", ".zdebug"))


class CoffSymbol(NamedTuple):
    """`section` counts from 1. `record` is the symbol's bytes, with its auxiliary records."""

    name: str
    value: int
    section: int
    storage: int
    record: bytes


@dataclass(frozen=True)
class ImportStub:
    """The short member by which an import library describes one export of a DLL."""

    machine: str
    symbol: str
    is_code: bool


class Coff:
    """Damage raises DamagedBinary or struct.error."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.image = Image.find(lambda offset, size: data[offset : offset + size])
        self.header = int.from_bytes(data[60:64], "little") + 4 if self.image else 0
        self.is_big = data.startswith(_ANONYMOUS) and data[12:28] == _BIG_OBJECT
        if self.is_big:
            code, count, *symbols = struct.unpack_from("<6xH36x3I", data)
            self.sections_at = 56
        else:
            code, count, *symbols, optional = struct.unpack_from("<HH4xIIH", data, self.header)
            self.sections_at = self.header + 20 + optional
        self.machine = machine_name(code)
        if self.machine.startswith("machine"):
            raise DamagedBinary("file format not recognized")
        self.symbol = struct.Struct("<8sIi2xBB" if self.is_big else "<8sIH2xBB")
        self.symbols_at: int = symbols[0]
        self.strings_at: int = symbols[0] + symbols[1] * self.symbol.size
        length = struct.unpack_from("<I", data, self.strings_at)[0] if self.symbols_at else 0
        self.strings = data[self.strings_at : self.strings_at + length]
        self.sections = [self._section(number) for number in range(count)]
        ends = [section.offset + section.size for section in self.sections if section.offset]
        if max([self.strings_at + length, *ends]) > len(data):
            raise DamagedBinary("it is cut short")

    def contents(self, section: CoffSection) -> bytes:
        return self.data[section.offset : section.offset + section.size] if section.offset else b""

    def symbols(self) -> Iterator[CoffSymbol]:
        at = self.symbols_at
        while at and at < self.strings_at:
            symbol = self.symbol_at(at)
            at += len(symbol.record)
            yield symbol

    def symbol_at(self, at: int) -> CoffSymbol:
        raw, value, section, storage, extra = self.symbol.unpack_from(self.data, at)
        if not self.is_big and section > _LAST_SECTION:
            section -= 0x10000
        if not DEBUG <= section <= len(self.sections):
            raise DamagedBinary("a symbol lies in a section that does not exist")
        name = _text(raw) if any(raw[:4]) else self._string(int.from_bytes(raw[4:], "little"))
        record = self.data[at : at + (1 + extra) * self.symbol.size]
        return CoffSymbol(name, value, section, storage, record)

    def _section(self, number: int) -> CoffSection:
        raw, *fields = SECTION.unpack_from(self.data, self.sections_at + number * SECTION.size)
        name = _text(raw)
        if name.startswith("//"):
            digits = enumerate(reversed(name[2:]))
            name = self._string(sum(_BASE64.find(digit) << 6 * place for place, digit in digits))
        elif name.startswith("/") and raw[1:].rstrip(b"\0").isdigit():
            name = self._string(int(name[1:]))
        return CoffSection(name, *fields)

    def _string(self, offset: int) -> str:
        return _text(self.strings[offset : self.strings.find(b"\0", offset)])


def read_object(data: bytes) -> Coff | ImportStub:
    if data.startswith(_ANONYMOUS + b"\0\0"):
        code, kind = struct.unpack_from("<6xH10xH", data)
        return ImportStub(machine_name(code), _text(data[20:]), is_code=not kind & 3)
    return Coff(data)


def _text(raw: bytes) -> str:
    return raw.partition(b"\0")[0].decode("utf-8", "surrogateescape")
