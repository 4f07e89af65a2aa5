"""The bytes of one member of a zip, from end to end or by range, in little memory."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, NamedTuple

from zlib_ng import zlib_ng

from woa.formats.zip.layout import STORED, Member
from woa.formats.zip.reader import PIECE, ZipReader

_INPUT = 1 << 16
_WINDOW = 1 << 16
_MOST_BOOKMARKS = 32
# Smaller than the pieces that are packed, as each thread holds several at once.
_OUTPUT = 1 << 18


class _Bookmark(NamedTuple):
    """A place from which inflating can go on."""

    position: int
    packed_position: int
    inflater: Any


class Content:
    def __init__(self, archive: ZipReader, member: Member) -> None:
        self._archive = archive
        self._member = member
        self._start = archive.data_offset(member)
        self._bookmarks = [_Bookmark(0, 0, None)]
        # The last piece that was unpacked, where it begins, and what follows it.
        self._piece, self._position = b"", 0
        self._rest: Iterator[bytes] | None = None

    def pieces(self) -> Iterator[bytes]:
        """All of it, checked against the directory's size and CRC."""
        crc, self._rest = 0, None
        for piece in self._unpack(self._bookmarks[0], _OUTPUT):
            crc = zlib_ng.crc32(piece, crc)
            yield piece
        if crc != self._member.crc:
            raise self._damaged("has the wrong CRC")

    def check(self) -> None:
        for _ in self.pieces():
            pass

    def read(self, offset: int, size: int) -> bytes:
        size = min(size, self._member.size - offset)
        data = b""
        while len(data) < size:
            self._go_to(offset + len(data))
            into = offset + len(data) - self._position
            data += self._piece[into : into + size - len(data)]
        return data

    def _go_to(self, offset: int) -> None:
        if 0 <= offset - self._position < len(self._piece):
            return
        nearest = self._bookmarks[bisect_right(self._bookmarks, offset, key=lambda b: b[0]) - 1]
        if self._rest is None or not nearest.position <= self._position <= offset:
            self._rest = self._unpack(nearest, _WINDOW)
        for piece in self._rest:
            if offset < self._position + len(piece):
                return

    def _unpack(self, bookmark: _Bookmark, most: int) -> Iterator[bytes]:
        position = bookmark.position
        unpack = self._stored if self._member.method == STORED else self._inflated
        for piece in unpack(bookmark, most):
            self._piece, self._position = piece, position
            position += len(piece)
            if position > self._member.size:
                raise self._damaged(f"unpacks to more than its {self._member.size:,} bytes")
            yield piece
        if position < self._member.size:
            raise self._damaged(f"unpacks to less than its {self._member.size:,} bytes")

    def _stored(self, bookmark: _Bookmark, most: int) -> Iterator[bytes]:
        for at in range(bookmark.position, self._member.packed_size, most):
            if self._is_due(at):
                self._bookmarks.append(_Bookmark(at, at, None))
            yield self._packed(at, most)

    def _inflated(self, bookmark: _Bookmark, most: int) -> Iterator[bytes]:
        position, at, saved = bookmark
        inflater: Any = saved.copy() if saved else zlib_ng.decompressobj(-zlib_ng.MAX_WBITS)
        while not inflater.eof:
            if not (data := inflater.unconsumed_tail):
                if self._is_due(position):
                    self._bookmarks.append(_Bookmark(position, at, inflater.copy()))
                data = self._packed(at, _INPUT)
                at += len(data)
            try:
                piece = inflater.decompress(data, most)
            except zlib_ng.error:  # type: ignore[misc]
                raise self._damaged("is not valid deflate data") from None
            if not (data or piece or inflater.eof):
                raise self._damaged("is cut short")
            position += len(piece)
            yield piece

    def _is_due(self, position: int) -> bool:
        gap = max(PIECE, self._member.size // _MOST_BOOKMARKS)
        return position >= self._bookmarks[-1].position + gap

    def _packed(self, at: int, most: int) -> bytes:
        return self._archive.read(self._start + at, min(most, self._member.packed_size - at))

    def _damaged(self, reason: str) -> Exception:
        return self._archive.damaged(f"{self._member.name} {reason}")
