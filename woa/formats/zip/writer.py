"""Writes a zip from bytes that are already packed, with Zip64 only where it is needed."""

import os
import shutil
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

from zlib_ng import zlib_ng

from woa.errors import WoaError
from woa.formats.zip import layout
from woa.formats.zip.layout import CENTRAL, END, END64, FULL_16, FULL_32, LOCAL, LOCATOR, Member
from woa.system.files import NO_ROOM, writing

_BUFFER = 1 << 16
_DIRECTORY_IN_MEMORY = 2 << 20
_PLAIN_VERSION, _ZIP64_VERSION = 20, 45


class ZipWriter:
    def __init__(self, file: IO[bytes], directory: IO[bytes]) -> None:
        self._file = file
        self._directory = directory
        self._offset = 0
        self.count = 0

    def add(self, member: Member, packed: Iterable[bytes | bytearray]) -> None:
        """Add a member whose CRC and sizes are known."""
        header = _local_header(member, max(member.size, member.packed_size) >= FULL_32)
        self._file.write(header)
        self._file.writelines(packed)
        self._list(member, len(header))

    def add_deflated(self, member: Member, pieces: Iterable[tuple[bytes, int, int]]) -> None:
        """Add a member of known size from each piece's deflated bytes, CRC and size."""
        # The header's length is settled first, and deflate can add a little to the size.
        wide = member.size + member.size // 8 >= FULL_32
        self._file.write(_local_header(member, wide))
        crc = packed_size = 0
        for packed, piece_crc, size in pieces:
            packed_size += self._file.write(packed)
            crc = zlib_ng.crc32_combine(crc, piece_crc, size)
        member = member._replace(method=layout.DEFLATED, crc=crc, packed_size=packed_size)
        self._file.seek(self._offset)
        header_size = self._file.write(_local_header(member, wide))
        self._file.seek(0, os.SEEK_END)
        self._list(member, header_size)

    def finish(self) -> None:
        count, size, start = self.count, self._directory.tell(), self._offset
        self._directory.seek(0)
        shutil.copyfileobj(self._directory, self._file)
        if count >= FULL_16 or max(size, start) >= FULL_32:
            versions = (_ZIP64_VERSION, _ZIP64_VERSION)
            self._file.write(
                END64.pack(layout.END64_MARK, END64.size - 12, *versions, count, count, size, start)
                + LOCATOR.pack(layout.LOCATOR_MARK, start + size, 1)
            )
        count, size, start = min(count, FULL_16), min(size, FULL_32), min(start, FULL_32)
        self._file.write(END.pack(layout.END_MARK, count, count, size, start))

    def _list(self, member: Member, header_size: int) -> None:
        name, time, attributes, system, flags, method, crc, packed_size, size, _ = member
        version, offset, extra = _PLAIN_VERSION, self._offset, b""
        if max(size, packed_size, offset) >= FULL_32:
            version, extra = _ZIP64_VERSION, _zip64_field(size, packed_size, offset)
            size = packed_size = offset = FULL_32
        record = CENTRAL.pack(
            layout.CENTRAL_MARK, version, system, version, flags & layout.UTF8_NAME, method, time,
            crc, packed_size, size, len(name), len(extra), 0, attributes, offset,
        )  # fmt: skip
        self._directory.write(record + name + extra)
        self._offset += header_size + member.packed_size
        self.count += 1


@contextmanager
def new_zip(target: Path) -> Iterator[ZipWriter]:
    """A zip that takes the place of `target` once it is whole. Until then `target` stays."""
    try:
        with (
            writing(target) as partial,
            partial.open("xb", buffering=_BUFFER) as file,
            SpooledTemporaryFile(_DIRECTORY_IN_MEMORY, dir=str(partial.parent)) as directory,
        ):
            writer = ZipWriter(file, directory)
            yield writer
            writer.finish()
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise WoaError(
            "disk-space",
            f"no room to write {target}: {error.strerror}. Nothing has been changed",
            "Free some space on that disk and run this again.",
        ) from error


def _local_header(member: Member, wide: bool) -> bytes:
    name, time, _, _, flags, method, crc, packed_size, size, _ = member
    version, extra = _PLAIN_VERSION, b""
    if wide:
        version, extra = _ZIP64_VERSION, _zip64_field(size, packed_size)
        size = packed_size = FULL_32
    header = LOCAL.pack(
        layout.LOCAL_MARK, version, flags & layout.UTF8_NAME, method, time,
        crc, packed_size, size, len(name), len(extra),
    )  # fmt: skip
    return header + name + extra


def _zip64_field(*values: int) -> bytes:
    return struct.pack(f"<HH{len(values)}Q", layout.ZIP64_FIELD, 8 * len(values), *values)
