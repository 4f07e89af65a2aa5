"""The file in which Bazel tells its zipper what to pack, and the files that it names."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from woa.errors import UsageError
from woa.formats.zip.layout import FULL_16
from woa.formats.zip.reader import MOST_MEMBERS
from woa.system.advice import about_os_error
from woa.system.files import extended_length
from woa.system.text import encode_text, open_text

_FIX = "Undo any edit to it, or run the build again with --materialize_param_files."


class ParamsEntry(NamedTuple):
    """One line, `name=source`. An empty source makes an empty file."""

    name: bytes
    source: bytes


class InputFile(NamedTuple):
    """An entry as it goes into the zip. `mode` is 0 if its source is missing."""

    name: bytes
    path: str
    size: int = 0
    mode: int = 0
    modified: float = 0


def read_params(path: Path) -> Iterator[ParamsEntry]:
    """A params file's entries.

    Names stay bytes, which the zipper copies into the archive whatever their encoding.
    """
    count = 0
    for number, line in enumerate(_lines(path), 1):
        if not line.strip():
            continue
        name, equals, source = line.partition(b"=")
        count += 1
        if b"\0" in line:
            fault = "this is not text"
        elif len(line) >= FULL_16:
            fault = f"the line is longer than {FULL_16 - 1:,} bytes"
        elif not name:
            fault = "there is no name before the '='"
        elif count > MOST_MEMBERS:
            fault = f"there are more than {MOST_MEMBERS:,} entries"
        else:
            yield ParamsEntry(name, source if equals else name)
            continue
        raise UsageError("bad-params", f"{path}, line {number}: {fault}", _FIX)
    if not count:
        raise UsageError("bad-params", f"{path} has no entries", _FIX)


def locate(entry: ParamsEntry, root: Path) -> InputFile:
    """Look for an entry's source under the execution root."""
    if not entry.source:
        return InputFile(entry.name, "", mode=0o666)
    paths = [extended_length(os.path.join(root, source)) for source in _spellings(entry.source)]
    for path in paths:
        try:
            status = os.stat(path)
        except OSError:
            continue
        # The zipper's modes, which on Windows say nothing of the file's own.
        mode = 0o777 if os.name == "nt" else status.st_mode
        if stat.S_ISDIR(status.st_mode):
            return InputFile(entry.name + b"/", path, 0, mode)
        if stat.S_ISREG(status.st_mode):
            return InputFile(entry.name, path, status.st_size, mode, status.st_mtime)
    return InputFile(entry.name, paths[0])


def as_text(raw: bytes) -> str:
    """A name as text. Bazel writes Latin-1; an editor, or a Linux file name, gives UTF-8."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("latin-1")


def _spellings(source: bytes) -> list[str]:
    if source.isascii() or os.name == "nt":
        return [as_text(source)]
    return [os.fsdecode(source), os.fsdecode(as_text(source).encode())]


def _lines(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            text = open_text(file, path)
            while line := text.readline(FULL_16):
                yield encode_text(line.removesuffix("\n"))
    except OSError as error:
        raise UsageError(
            "cannot-read", f"cannot read {path}: {error.strerror}", about_os_error(error, "file")
        ) from error
    except UnicodeDecodeError as error:
        raise UsageError(
            "bad-encoding", f"{path} is not valid {error.encoding} text", "Save it as UTF-8."
        ) from error
