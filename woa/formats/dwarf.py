"""DWARF's line tables, versions 2 to 5, as a 64-bit Windows binary has them.

A crash needs a few addresses out of what may be hundreds of megabytes. So this finds where each
sequence of rows starts by a byte search, and decodes only the unit that holds the address.
"""

import bisect
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

_SET_ADDRESS = re.compile(rb"(?=\0\x09\x02(.{8}))", re.DOTALL)
# Bytes inside other instructions may look like that one.
_CANDIDATES = 4
_COPY, _ADVANCE_PC, _ADVANCE_LINE, _SET_FILE, _CONST_ADD_PC, _FIXED_ADVANCE_PC = 1, 2, 3, 4, 8, 9
_END_SEQUENCE, _SET_ADDRESS_CODE = 1, 2
_PATH, _DIRECTORY = 1, 2
_STRING, _UDATA, _BLOCK = 0x08, 0x0F, 0x09
_STRING_SECTIONS = {0x0E: ".debug_str", 0x1F: ".debug_line_str"}
_SIZES = {0x0B: 1, 0x05: 2, 0x06: 4, 0x07: 8, 0x1E: 16}
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:")


class _Cursor:
    def __init__(self, data: bytes, at: int) -> None:
        self.data, self.at = data, at

    def number(self, size: int, signed: bool = False) -> int:
        self.at += size
        if self.at > len(self.data):
            raise IndexError(self.at)
        return int.from_bytes(self.data[self.at - size : self.at], "little", signed=signed)

    def leb128(self, signed: bool = False) -> int:
        value = 0
        for shift in range(0, 70, 7):
            byte = self.number(1)
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value - (0x80 << shift) if signed and byte & 0x40 else value
        raise ValueError("a number is too long")

    def text(self) -> str:
        start, self.at = self.at, self.data.index(0, self.at) + 1
        return self.data[start : self.at - 1].decode(errors="replace")


class LineTable:
    """The lines of a binary, from its debug sections by name. A damaged table has none."""

    def __init__(self, sections: Mapping[str, bytes]) -> None:
        self._sections = sections
        self._data = data = sections.get(".debug_line", b"")
        self._starts: list[tuple[int, int]] = []
        self._decoded: dict[int, list[tuple[int, int, str, int]]] = {}
        unit = 0
        while unit < len(data):
            end = unit + 4 + int.from_bytes(data[unit : unit + 4], "little")
            matches = _SET_ADDRESS.finditer(data, unit, end)
            self._starts += [(int.from_bytes(match[1], "little"), unit) for match in matches]
            unit = end
        self._starts.sort()

    def find(self, address: int) -> tuple[str, int] | None:
        """The file and the line."""
        after = bisect.bisect_right(self._starts, address, key=lambda start: start[0])
        for _, unit in reversed(self._starts[max(0, after - _CANDIDATES) : after]):
            if unit not in self._decoded:
                self._decoded[unit] = []
                with suppress(LookupError, ValueError, ZeroDivisionError):
                    self._decoded[unit] = list(self._ranges(unit))
            for start, end, file, line in self._decoded[unit]:
                if start <= address < end and line:
                    return file, line
        return None

    def _ranges(self, unit: int) -> Iterator[tuple[int, int, str, int]]:
        """Run a unit's program, for each range of addresses with its file and line."""
        read = _Cursor(self._data, unit)
        end = unit + 4 + read.number(4)
        version = read.number(2)
        read.at += 2 if version >= 5 else 0
        program = read.number(4) + read.at
        instruction_size = read.number(1)
        read.at += 2 if version >= 4 else 1
        line_base, line_range, first_special = read.number(1, True), read.number(1), read.number(1)
        operands = [0, *(read.number(1) for _ in range(first_special - 1))]
        files = self._files(read) if version >= 5 else _old_files(read)
        read.at = program
        address, file, line = 0, 1, 1
        last: tuple[int, str, int] | None = None
        while read.at < end:
            code = read.number(1)
            is_row, is_last = code == _COPY or code >= first_special, False
            if code >= first_special:
                address += (code - first_special) // line_range * instruction_size
                line += line_base + (code - first_special) % line_range
            elif code == 0:
                following = read.leb128() + read.at
                extended = read.number(1)
                is_row = is_last = extended == _END_SEQUENCE
                if extended == _SET_ADDRESS_CODE:
                    address = read.number(8)
                read.at = following
            elif code == _ADVANCE_PC:
                address += read.leb128() * instruction_size
            elif code == _ADVANCE_LINE:
                line += read.leb128(signed=True)
            elif code == _SET_FILE:
                file = read.leb128()
            elif code == _CONST_ADD_PC:
                address += (255 - first_special) // line_range * instruction_size
            elif code == _FIXED_ADVANCE_PC:
                address += read.number(2)
            else:
                for _ in range(operands[code]):
                    read.leb128()
            if is_row and last:
                yield last[0], address, last[1], last[2]
            if is_last:
                address, file, line, last = 0, 1, 1, None
            elif is_row:
                last = address, files[file], line

    def _files(self, read: _Cursor) -> list[str]:
        folders = [str(entry[_PATH]) for entry in self._entries(read)]
        folders = [folders[0], *(_joined(folders[0], folder) for folder in folders[1:])]
        entries = self._entries(read)
        return [_joined(folders[int(e.get(_DIRECTORY, 0))], str(e[_PATH])) for e in entries]

    def _entries(self, read: _Cursor) -> list[dict[int, int | str]]:
        layout = [(read.leb128(), read.leb128()) for _ in range(read.number(1))]
        count = read.leb128() if layout else 0
        return [{kind: self._value(read, form) for kind, form in layout} for _ in range(count)]

    def _value(self, read: _Cursor, form: int) -> int | str:
        if form == _STRING:
            return read.text()
        if form in _STRING_SECTIONS:
            return _Cursor(self._sections[_STRING_SECTIONS[form]], read.number(4)).text()
        if form == _UDATA:
            return read.leb128()
        return read.number(read.leb128() if form == _BLOCK else _SIZES[form])


def _old_files(read: _Cursor) -> list[str]:
    """Before version 5 both lists count from 1, and the table does not know the build's folder."""
    folders, files = ["", *iter(read.text, "")], [""]
    for name in iter(read.text, ""):
        folder, _, _ = read.leb128(), read.leb128(), read.leb128()
        files.append(_joined(folders[folder], name))
    return files


def _joined(folder: str, name: str) -> str:
    return name if _ABSOLUTE.match(name) or folder in ("", ".") else f"{folder}/{name}"
