"""Reads the text files that users hand to woa, as editors and shells save them."""

import codecs
import io
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO

from woa.advice import about_os_error
from woa.errors import UsageError

LARGEST_TEXT_FILE = 16 << 20
BLOCK = 1 << 18
_TOO_LARGE = "A small text file belongs here. Is this the file that you meant?"
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def marked_encoding(start: bytes) -> str | None:
    """The encoding that a file's first bytes give away: by a BOM, or by UTF-16's zeros."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    zeros = [byte == 0 for byte in start[:4]]
    if zeros == [False, True, False, True]:
        return "utf-16-le"
    return "utf-16-be" if zeros == [True, False, True, False] else None


def read_bytes(path: Path, limit: int, if_larger: str = _TOO_LARGE) -> bytes:
    """A file that the user has named. `if_larger` is the advice for one past the limit."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise UsageError(
            "cannot-read", f"cannot read {path}: {error.strerror}", about_os_error(error, "file")
        ) from error
    if len(data) > limit:
        raise UsageError("too-large", f"{path} is larger than {limit >> 20} MiB", if_larger)
    return data


def open_text(file: io.BufferedReader | io.BytesIO, newline: str | None = None) -> io.TextIOWrapper:
    """A file in the encoding that its start gives away, and otherwise in UTF-8.

    Bytes that are not UTF-8 come as surrogates, and `encode_text` gives them back.
    """
    encoding = marked_encoding(file.read(4)) or "utf-8"
    file.seek(0)
    errors = "surrogateescape" if encoding.startswith("utf-8") else "strict"
    return io.TextIOWrapper(file, encoding, errors, newline)


def encode_text(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def read_text(path: Path, limit: int = LARGEST_TEXT_FILE) -> str:
    """A whole file, with LF line ends. It must be valid UTF-8, UTF-16 or UTF-32."""
    data = read_bytes(path, limit)
    encoding = marked_encoding(data) or "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(
            "bad-encoding",
            f"{path}, line {line}: this is not {encoding.removesuffix('-sig').upper()} text; "
            "it may be in a Windows code page (ANSI)",
            "Save the file as UTF-8.",
        ) from error
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def encode_like(text: str, model: bytes) -> bytes:
    """Text with the encoding, the BOM and the line ends of a file that `read_text` has read."""
    encoding = marked_encoding(model) or "utf-8"
    if "\r\n" in model.decode(encoding):
        text = text.replace("\n", "\r\n")
    return text.encode(encoding)


def utf8_blocks(stream: IO[bytes], encoding: str | None = None) -> Iterator[bytes]:
    """A stream of any size, in blocks of UTF-8. `encoding` is for one whose start names none."""
    first = stream.read(BLOCK)
    blocks = chain([first], iter(lambda: stream.read(BLOCK), b""))
    marked = marked_encoding(first)
    if marked not in (None, "utf-8-sig"):
        return _narrowed(blocks, str(marked))
    if encoding and not marked:
        return map(encode_text, codecs.iterdecode(blocks, encoding, "replace"))
    return blocks


def _narrowed(blocks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    for block in blocks:
        # cmd's >> adds narrow text to a log that PowerShell began in UTF-16.
        wide = block.rfind(b"\0") + 1
        if wide % 2 or block.find(b"\n", wide + 2) < 0 or block[:wide][-2:] not in (b"\n\0", b""):
            wide = len(block)
        yield decoder.decode(block[:wide]).encode() + block[wide:]
