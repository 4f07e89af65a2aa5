"""Reads a zip's directory, trusting none of its numbers and keeping no list of its members."""

import os
import struct
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from woa.errors import UsageError
from woa.formats.zip import layout
from woa.formats.zip.layout import CENTRAL, END, END64, FULL_32, LOCAL, LOCATOR, Member
from woa.system.advice import about_os_error, about_path

MOST_MEMBERS = 1_000_000
PIECE = 1 << 20
_READ_AHEAD = 1 << 15
# Small enough to be still in the processor's cache when it is written out.
_COPIED = 1 << 18
_LONGEST_RECORD = CENTRAL.size + 3 * layout.FULL_16
_FREE_TO_UNPACK = 1 << 30
_HIGHEST_RATIO = 100


class DamagedZip(UsageError):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(
            "damaged-zip", f"cannot read {path}: {reason}", "Build or download it again."
        )
        self.reason = reason


class ZipReader(AbstractContextManager["ZipReader"]):
    """An open zip whose members lie inside it and do not overlap. Threads may share it."""

    def __init__(self, path: Path, note: Callable[[Member], None] = lambda _: None) -> None:
        """Open and check a zip.

        `note` is shown each member while the directory is checked, which saves a pass.
        """
        self.path = path
        self._note = note
        if not path.is_file():
            raise UsageError(
                "no-such-file",
                f"cannot read {path}: there is no such file",
                about_path(path, "file"),
            )
        try:
            self._file = path.open("rb", buffering=_READ_AHEAD)
        except OSError as error:
            raise UsageError(
                "cannot-read",
                f"cannot read {path}: {error.strerror}",
                about_os_error(error, "file"),
            ) from error
        self._lock = threading.Lock()
        try:
            self.size = os.fstat(self._file.fileno()).st_size
            self.count, self._start, self._end = self._find_directory()
            self.unpacked_size = self._check_members(self)
        except BaseException:
            self._file.close()
            raise

    def __exit__(self, *details: object) -> None:
        self._file.close()

    def __iter__(self) -> Iterator[Member]:
        buffer, at, position = b"", 0, self._start
        for _ in range(self.count):
            if len(buffer) - at < _LONGEST_RECORD and position < self._end:
                more = self.read(position, min(PIECE, self._end - position))
                buffer, at, position = buffer[at:] + more, 0, position + len(more)
            try:
                member, at = _parse_record(buffer, at)
            except (ValueError, struct.error):
                raise self.damaged("its directory is damaged") from None
            yield member
        if (at, position) != (len(buffer), self._end):
            raise self.damaged("its directory is not as long as it claims")

    def read(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            data = self._file.read(size)
        if len(data) < size:
            raise self.damaged("it is cut short")
        return data

    def data_offset(self, member: Member) -> int:
        """Where a member's packed bytes begin, if its own header agrees with the directory."""
        if member.flags & layout.ENCRYPTED:
            raise self.damaged(f"{member.name} is encrypted")
        if member.method not in (layout.STORED, layout.DEFLATED):
            raise self.damaged(
                f"{member.name} uses compression method {member.method}, not deflate"
            )
        header = self.read(member.offset, LOCAL.size + len(member.raw_name))
        mark, _, _, method, *_, name_length, extra_length = LOCAL.unpack_from(header)
        start: int = member.offset + len(header) + extra_length
        if (
            (mark, method, name_length) != (layout.LOCAL_MARK, member.method, len(member.raw_name))
            or header[LOCAL.size :] != member.raw_name
            or start + member.packed_size > self._start
        ):
            raise self.damaged(f"the header of {member.name} does not match the directory")
        return start

    def packed(self, member: Member) -> Iterable[bytes]:
        """A member's bytes as they lie in the file."""
        start = self.data_offset(member)
        end = start + member.packed_size
        if member.packed_size <= _COPIED:
            return [self.read(start, member.packed_size)]
        return (self.read(at, min(_COPIED, end - at)) for at in range(start, end, _COPIED))

    def refuse_to_unpack_too_much(self, size: int) -> None:
        if size > _FREE_TO_UNPACK + _HIGHEST_RATIO * self.size:
            raise self.damaged(
                f"it unpacks to {size:,} bytes, and the limit is 1 GiB "
                f"plus {_HIGHEST_RATIO} times its own size"
            )

    def damaged(self, reason: str) -> DamagedZip:
        return DamagedZip(self.path, reason)

    def _find_directory(self) -> tuple[int, int, int]:
        if not self.size:
            raise self.damaged("it is empty")
        tail_start = max(0, self.size - END.size - layout.FULL_16)
        tail = self.read(tail_start, self.size - tail_start)
        at = tail.rfind(layout.END_MARK, 0, max(0, len(tail) - END.size + 4))
        if at < 0:
            starts_well = self.read(0, min(2, self.size)) in b"PK"
            raise self.damaged("it is cut short" if starts_well else "it is not a zip file")
        end = tail_start + at
        *_, count, size, start = END.unpack_from(tail, at)
        if end >= LOCATOR.size + END64.size:
            mark, end64, _ = LOCATOR.unpack(self.read(end - LOCATOR.size, LOCATOR.size))
            if mark == layout.LOCATOR_MARK and end64 <= end - LOCATOR.size - END64.size:
                mark, *_, count, size, start = END64.unpack(self.read(end64, END64.size))
                end = end64 if mark == layout.END64_MARK else -1
        if start + size != end:
            raise self.damaged("it is cut short, or the offset of its directory is wrong")
        if count > MOST_MEMBERS:
            raise self.damaged(f"it claims {count:,} members, and the limit is {MOST_MEMBERS:,}")
        return count, start, end

    def _check_members(self, members: Iterable[Member]) -> int:
        total = start = end = 0
        for member in members:
            if member.offset < start:
                return self._check_members(sorted(self, key=lambda member: member.offset))
            if member.offset < end:
                raise self.damaged("its members overlap")
            start = member.offset
            end = start + LOCAL.size + len(member.raw_name) + member.packed_size
            if end > self._start:
                raise self.damaged(f"the offset or the size of {member.name} is wrong")
            total += member.size
            self._note(member)
        return total


def _parse_record(buffer: bytes, at: int) -> tuple[Member, int]:
    (
        mark, _, system, _, flags, method, time, crc, packed_size, size,
        name_length, extra_length, comment_length, attributes, offset,
    ) = CENTRAL.unpack_from(buffer, at)  # fmt: skip
    extra = at + CENTRAL.size + name_length
    end = extra + extra_length + comment_length
    if mark != layout.CENTRAL_MARK or end > len(buffer):
        raise ValueError
    if FULL_32 in (size, packed_size, offset):
        size, packed_size, offset = _widened(
            (size, packed_size, offset), buffer[extra : extra + extra_length]
        )
    name = buffer[at + CENTRAL.size : extra]
    fields = (name, time, attributes, system, flags, method, crc, packed_size, size, offset)
    return Member._make(fields), end


def _widened(values: tuple[int, ...], extra: bytes) -> list[int]:
    while True:
        kind, length = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + length], extra[4 + length :]
        if kind == layout.ZIP64_FIELD:
            wide = iter(struct.unpack_from(f"<{values.count(FULL_32)}Q", field))
            return [next(wide) if value == FULL_32 else value for value in values]
