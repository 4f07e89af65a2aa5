"""Writes a wheel, and the RECORD of what goes into it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from zlib_ng import zlib_ng

from woa.formats.zip.layout import DEFLATED, JANUARY_2010, LEVEL, UTF8_NAME, Member
from woa.formats.zip.writer import ZipWriter, new_zip
from woa.wheels.wheel import Row, record_hash, record_line

_BATCH = 1 << 16
_PLAIN_FILE = Member(b"", JANUARY_2010, 0o100644 << 16)


class WheelWriter:
    """An open wheel. A member takes its time and mode from the one that it is `like`."""

    def __init__(self, archive: ZipWriter) -> None:
        self._archive = archive
        self._record = _Deflated()

    def write(self, name: str, data: bytes, like: Member = _PLAIN_FILE) -> None:
        _Deflated(data).add_to(self._archive, _named(like, name))
        self._record.write(record_line(name, record_hash([data]), len(data)))

    def copy(self, member: Member, packed: Iterable[bytes], row: Row | None) -> None:
        """Add another wheel's member without unpacking it. A folder has no `row` in RECORD."""
        self._archive.add(member, packed)
        if row:
            self._record.write(record_line(*row))

    def finish(self, record_name: str, like: Member) -> None:
        self._record.write(record_line(*Row(record_name)))
        self._record.add_to(self._archive, _named(like, record_name))


@contextmanager
def new_wheel(
    path: Path, info_folder: str, record_like: Member | None = None
) -> Iterator[WheelWriter]:
    """A wheel that appears at `path` once it is whole, with RECORD as its last member."""
    with new_zip(path) as archive:
        wheel = WheelWriter(archive)
        yield wheel
        wheel.finish(f"{info_folder}/RECORD", record_like or _PLAIN_FILE)


def _named(member: Member, name: str) -> Member:
    return member._replace(raw_name=name.encode(), flags=0 if name.isascii() else UTF8_NAME)


class _Deflated:
    """A new member, compressed as it is written."""

    def __init__(self, data: bytes = b"") -> None:
        self._deflater = zlib_ng.compressobj(LEVEL, wbits=-zlib_ng.MAX_WBITS)
        self._waiting, self._packed = bytearray(data), bytearray()
        self._crc = self._size = 0

    def write(self, data: bytes) -> None:
        self._waiting += data
        if len(self._waiting) > _BATCH:
            self._compress()

    def add_to(self, writer: ZipWriter, model: Member) -> None:
        self._compress()
        self._packed += self._deflater.flush()
        member = model._replace(
            method=DEFLATED, crc=self._crc, packed_size=len(self._packed), size=self._size
        )
        writer.add(member, [self._packed])

    def _compress(self) -> None:
        self._packed += self._deflater.compress(self._waiting)
        self._crc = zlib_ng.crc32(self._waiting, self._crc)
        self._size += len(self._waiting)
        self._waiting.clear()
