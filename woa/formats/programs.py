"""Tells a program from an error message, or from the first part of one."""

import struct
from pathlib import Path

_HEADERS = 1 << 16
_UNMEASURED = (b"#!", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def is_whole_program(path: Path) -> bool:
    """Whether a file is a script, a Mach-O file, or a PE or ELF file as long as it says."""
    with path.open("rb") as file:
        start = file.read(_HEADERS)
    try:
        if start.startswith(b"MZ"):
            return _pe_size(start) <= path.stat().st_size
        if start.startswith(b"\x7fELF"):
            return _elf_size(start) <= path.stat().st_size
    except struct.error:
        return False
    return start.startswith(_UNMEASURED)


def _pe_size(start: bytes) -> int:
    (header,) = struct.unpack_from("<I", start, 0x3C)
    count, optional = struct.unpack_from("<H12xH", start, header + 6)
    table = header + 24 + optional
    # Each section's size and place in the file.
    ends = (sum(struct.unpack_from("<II", start, table + 40 * n + 16)) for n in range(count))
    return max(ends, default=table)


def _elf_size(start: bytes) -> int:
    """For 64 bits, as on every host of woa's."""
    segments, sections, size, count, section_size, section_count = struct.unpack_from(
        "<QQ6xHHHH", start, 32
    )
    ends = [sum(struct.unpack_from("<Q16xQ", start, segments + size * n + 8)) for n in range(count)]
    return int(max([sections + section_size * section_count, *ends]))
