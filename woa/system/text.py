"""Reads the text files that users hand to woa, and makes a program's text fit to show."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO

from woa.errors import UsageError
from woa.system.advice import about_os_error

LARGEST_TEXT_FILE = 16 << 20
BLOCK = 1 << 18
_TOO_LARGE = "A small text file belongs here. Is this the file that you meant?"
_SAVE_AS_UTF8 = "Save the file as UTF-8."
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def bom_encoding(start: bytes) -> str | None:
    """The encoding that a file's byte order mark (BOM) names, if the file has one."""
    return next((encoding for bom, encoding in _BOMS.items() if start.startswith(bom)), None)


def _encoding(start: bytes, path: Path) -> str:
    encoding = bom_encoding(start)
    if not encoding and b"\0" in start[:4]:
        message = f"{path} is not UTF-8 text; it may be UTF-16 without a byte order mark"
        raise UsageError("bad-encoding", message, _SAVE_AS_UTF8)
    return encoding or "utf-8"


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


def open_text(file: IO[bytes], path: Path, newline: str | None = None) -> io.TextIOWrapper:
    """A file that may quote any bytes, as a patch does. `encode_text` gives those bytes back."""
    encoding = _encoding(file.read(4), path)
    file.seek(0)
    return io.TextIOWrapper(file, encoding, "surrogateescape", newline)


def encode_text(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def read_text(path: Path, limit: int = LARGEST_TEXT_FILE) -> str:
    """A whole file, with LF line ends. It must be UTF-8, or what its BOM says."""
    data = read_bytes(path, limit)
    encoding = _encoding(data, path)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(
            "bad-encoding",
            f"{path}, line {line}: this is not {encoding.removesuffix('-sig').upper()} text; "
            "it may be in a Windows code page (ANSI)",
            _SAVE_AS_UTF8,
        ) from error
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def encode_like(text: str, model: bytes) -> bytes:
    """Text with the encoding, the BOM and the line ends of a file that `read_text` has read."""
    encoding = bom_encoding(model) or "utf-8"
    if "\r\n" in model.decode(encoding):
        text = text.replace("\n", "\r\n")
    return text.encode(encoding)


def utf8_blocks(stream: IO[bytes], encoding: str | None = None) -> Iterator[bytes]:
    """A stream of any size, in blocks of UTF-8. `encoding` is for one without a BOM."""
    first = stream.read(BLOCK)
    blocks = chain([first], iter(lambda: stream.read(BLOCK), b""))
    encoding = bom_encoding(first) or encoding
    if encoding in (None, "utf-8-sig"):
        return blocks
    return map(encode_text, codecs.iterdecode(blocks, str(encoding), "replace"))


def one_line(text: str) -> str:
    """A test's text as one line that cannot act on the user's terminal."""
    words = " ".join(without_colour(text).split())
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in words)


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text)
