"""Compresses files on all cores, a large one too, into the same bytes on any number of them."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from typing import NamedTuple

from zlib_ng import zlib_ng

from woa.errors import WoaError
from woa.formats.zip.layout import DEFLATED, JANUARY_2010, STORED, Member
from woa.formats.zip.parallel import in_order
from woa.formats.zip.reader import PIECE
from woa.formats.zip.writer import ZipWriter
from woa.runfiles.params import InputFile
from woa.system.progress import Task

# The quickest: the zip is unpacked once and thrown away.
_LEVEL = 1
_HISTORY = 1 << 15
_DOS_FOLDER = 0x10
# What opening a file costs, as bytes of work.
_OVERHEAD = 2048
_SAMPLES, _SAMPLE = 256, 1 << 15


class _Piece(NamedTuple):
    file: InputFile
    start: int
    size: int


class _Packed(NamedTuple):
    piece: _Piece
    method: int
    data: bytes
    crc: int


def pack(files: Iterable[InputFile], writer: ZipWriter, task: Task) -> None:
    def counted(batches: Iterable[list[_Packed]]) -> Iterator[_Packed]:
        done = 0
        for batch in batches:
            yield from batch
            done += sum(packed.piece.size for packed in batch)
            task.update(done)

    with closing(in_order(lambda batch: list(map(_pack, batch)), _batches(files))) as batches:
        results = counted(batches)
        for first in results:
            file = first.piece.file
            attributes = file.mode << 16 | (_DOS_FOLDER if file.name.endswith(b"/") else 0)
            member = Member(
                file.name, JANUARY_2010, attributes, method=first.method, crc=first.crc,
                packed_size=len(first.data), size=file.size,
            )  # fmt: skip
            if file.size <= PIECE:
                writer.add(member, [first.data])
            else:
                parts = chain([first], islice(results, (file.size - 1) // PIECE))
                writer.add_deflated(member, ((p.data, p.crc, p.piece.size) for p in parts))


def estimate_packed_size(files: Iterable[InputFile], total: int) -> int:
    """What `total` bytes of files will shrink to, judged by evenly spaced samples."""
    step = max(_SAMPLE, total // _SAMPLES)
    ratios, at = [], 0
    for file in files:
        while at < file.size:
            piece = _Piece(file, at, min(_SAMPLE, file.size - at))
            ratios.append(len(_pack(piece).data) / piece.size)
            at += step
        at -= file.size
    return int(total * sum(ratios) / len(ratios)) if ratios else 0


def _batches(files: Iterable[InputFile]) -> Iterator[list[_Piece]]:
    """Large files cut up and small ones gathered, so that each job is about as long."""
    batch: list[_Piece] = []
    work = 0
    for file in files:
        for start in range(0, file.size or 1, PIECE):
            batch.append(_Piece(file, start, min(PIECE, file.size - start)))
            work += batch[-1].size + _OVERHEAD
            if work >= PIECE:
                yield batch
                batch, work = [], 0
    yield batch


def _pack(piece: _Piece) -> _Packed:
    if not piece.size:
        return _Packed(piece, STORED, b"", 0)
    last = piece.start + piece.size == piece.file.size
    with open(piece.file.path, "rb", buffering=0) as file:
        history = b""
        if piece.start:
            file.seek(max(0, piece.start - _HISTORY))
            history = file.read(min(piece.start, _HISTORY))
        data = file.read(piece.size + last)
    if len(data) != piece.size:
        raise WoaError(
            "changed-meanwhile",
            f"{piece.file.path} changed while it was being packed",
            "Wait for the build to end, and run this again.",
        )
    # Pieces that end on a byte boundary join into one stream, each leaning on the one before.
    deflater = zlib_ng.compressobj(_LEVEL, wbits=-zlib_ng.MAX_WBITS, zdict=history)
    packed = deflater.compress(data)
    packed += deflater.flush(zlib_ng.Z_FINISH if last else zlib_ng.Z_SYNC_FLUSH)
    if piece.size == piece.file.size <= len(packed):
        return _Packed(piece, STORED, data, zlib_ng.crc32(data))
    return _Packed(piece, DEFLATED, packed, zlib_ng.crc32(data))
