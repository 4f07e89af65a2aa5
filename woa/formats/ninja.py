"""Reads from Ninja's files what a build has read."""

import os
import re
import struct
from collections.abc import Sequence
from pathlib import Path

_HEADER = b"# ninjadeps\n\x04\0\0\0"
_IS_DEPENDENCIES = 1 << 31
_REGENERATION = re.compile(rb"(?m)^build build\.ninja\b.*?(?<!\$): \w+ (.*)")


def read_deps(file: Path) -> tuple[list[str], dict[int, Sequence[int]]]:
    """What the compiler read, from .ninja_deps. `ninja -t deps` prints tens of megabytes for it.

    The result is all paths, and for each output's index those of its inputs. It is empty for
    another version of the format.
    """
    data = file.read_bytes() if file.is_file() else b""
    paths: list[str] = []
    inputs: dict[int, Sequence[int]] = {}
    at = len(_HEADER) if data.startswith(_HEADER) else len(data)
    while at + 4 <= len(data):
        (head,) = struct.unpack_from("<I", data, at)
        size = head & ~_IS_DEPENDENCIES
        record, at = memoryview(data)[at + 4 : at + 4 + size], at + 4 + size
        if len(record) < max(size, 8) or size % 4:  # A kill has cut the last record short.
            break
        if head & _IS_DEPENDENCIES:
            numbers = record.cast("I")  # The output, two halves of a time, and the inputs.
            if max(numbers[0], max(numbers[3:], default=0)) >= len(paths):
                break
            inputs[numbers[0]] = numbers[3:]
        else:
            paths.append(os.fsdecode(bytes(record[:-4]).rstrip(b"\0")))
    return paths, inputs


def description_files(folder: Path) -> list[Path]:
    """The files from which CMake or Meson wrote the build.ninja in a folder."""
    file = folder / "build.ninja"
    edge = _REGENERATION.search(file.read_bytes()) if file.is_file() else None
    words = re.findall(r"(?:\$.|[^\s$|])+", os.fsdecode(edge[1]) if edge else "")
    return [folder / re.sub(r"\$(.)", r"\1", word) for word in words]
