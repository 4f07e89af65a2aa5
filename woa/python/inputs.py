"""Tells whether the files behind an interpreter or an environment have changed.

This runs before every `woa python`, so it reads no more than sizes and times where it can.
"""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from woa.store import locations
from woa.system.text import read_text

Stamp = tuple[str, int, int]

_LISTS = (".txt", ".in", ".toml", ".pip", ".lock")
_QUOTED_OR_PLAIN = re.compile(r"""["']([^"'\n]+)["']|([^\s"'=\[;,]+)""")
_OPTION = re.compile(r"^\s*(?:--[\w-]+[= ]|-\w)")


def stamps_of(path: str | Path) -> Iterator[Stamp]:
    """The size and time of a file, or of each one in a folder but for caches and packages."""
    if not os.path.isdir(path):
        yield _stamp(str(path))
        return
    with os.scandir(path) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        if not entry.is_dir(follow_symlinks=False):
            yield _stamp(entry.path)
        elif entry.name not in ("__pycache__", "site-packages") and entry.name[0] != ".":
            yield from stamps_of(entry.path)


def stamps_of_requirements(requirements: Iterable[str], files: Iterable[Path]) -> list[Stamp]:
    """The stamps of every local file that requirements may lead to, through other files too.

    Taking a word for a path that is none costs no more than resolving again.
    """
    found = [path.absolute() for path in files]
    lists = set(found)
    for requirement in requirements:
        found += _paths_in(requirement, [Path.cwd()])
    stamps: dict[str, list[Stamp]] = {}
    for path in found:
        if (real := os.path.realpath(path)) not in stamps:
            stamps[real] = list(stamps_of(real))
            if path.is_file() and (path in lists or path.suffix.lower() in _LISTS):
                for line in read_text(path).splitlines():
                    found += _paths_in(line, [path.parent, Path.cwd()])
    return [stamp for group in stamps.values() for stamp in group]


def _paths_in(line: str, folders: list[Path]) -> Iterator[Path]:
    line = re.sub(r"(^|\s)#.*", "", os.path.expandvars(line))
    whole = _OPTION.sub("", line).partition("[")[0].strip().strip("\"'")
    words = [quoted or plain for quoted, plain in _QUOTED_OR_PLAIN.findall(line)]
    for word in dict.fromkeys([whole, *words]):
        address = word[word.find("file:") :] if "file:" in word else ""
        name = str(locations.local_path(address)) if address else os.path.expanduser(word)
        if name.strip("/\\") and (word == whole or re.search(r"[/\\]|\.\w", word)):
            yield from (folder / name for folder in folders if os.path.exists(folder / name))


def _stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return path, -1, -1
    return path, status.st_size, status.st_mtime_ns
