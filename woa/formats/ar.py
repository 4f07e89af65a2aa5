"""Static and import libraries: `ar` archives in GNU's form and in Microsoft's."""

import re
import struct
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from woa.formats.pe import DamagedBinary

MARK, THIN_MARK = b"!<arch>\n", b"!<thin>\n"
HEADER = struct.Struct("16s32x10s2s")
INDEXES = (b"/", b"//", b"/SYM64/", b"/<ECSYMBOLS>/", b"/<HYBRIDMAP>/")
_LONG_NAME = re.compile(rb"[^\0\n]*")


class _Entry(NamedTuple):
    offset: int
    name: bytes
    content: bytes


def members(data: bytes, folder: Path) -> Iterator[tuple[str, bytes]]:
    """Each member's name and content. Those of a thin archive are read from `folder`."""
    long_names = b""
    for _, raw, content in _entries(data):
        if raw == b"//":
            long_names = content
        if raw in INDEXES:
            continue
        if raw.startswith(b"/") and raw[1:].isdigit():
            match = _LONG_NAME.match(long_names, int(raw[1:]))
            raw = match[0] if match else raw
        name = raw.removesuffix(b"/").decode("utf-8", "surrogateescape")
        yield name, (folder / name).read_bytes() if data.startswith(THIN_MARK) else content


def with_members(data: bytes, change: Callable[[bytes], bytes]) -> bytes:
    """The archive with each member changed, and its indexes pointing to their new places."""
    entries, moved, at = [], {}, len(MARK)
    for entry in _entries(data):
        if entry.name not in INDEXES:
            entry = entry._replace(content=change(entry.content))
        entries.append(entry)
        moved[entry.offset] = at
        at += HEADER.size + len(entry.content) + len(entry.content) % 2
    result = bytearray(MARK)
    for number, (offset, name, content) in enumerate(entries):
        if name in (b"/", b"/SYM64/"):
            # Microsoft's second index is little-endian.
            word = ">Q" if name != b"/" else "<I" if number else ">I"
            content = _moved_index(content, word, moved)
        result += data[offset : offset + 48] + b"%-10d`\n" % len(content)
        result += content + b"\n" * (len(content) % 2)
    return bytes(result)


def _moved_index(index: bytes, word: str, moved: dict[int, int]) -> bytes:
    (count,) = struct.unpack_from(word, index)
    layout, start = f"{word[0]}{count}{word[1]}", struct.calcsize(word)
    offsets = struct.unpack_from(layout, index, start)
    if not moved.keys() >= set(offsets):
        raise DamagedBinary("its index is damaged")
    packed = struct.pack(layout, *(moved[offset] for offset in offsets))
    return index[:start] + packed + index[start + len(packed) :]


def _entries(data: bytes) -> Iterator[_Entry]:
    at = len(MARK)
    while at < len(data):
        name, digits, mark = HEADER.unpack_from(data, at)
        if mark != b"`\n" or not digits.strip().isdigit():
            raise DamagedBinary("the header of one of its members is damaged")
        size = int(digits) if data.startswith(MARK) or name.strip() in INDEXES else 0
        content = data[at + HEADER.size : at + HEADER.size + size]
        if len(content) < size:
            raise DamagedBinary("it is cut short")
        yield _Entry(at, name.strip(), content)
        at += HEADER.size + size + size % 2
