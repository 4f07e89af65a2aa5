"""File names in a patch's headers, read as git reads them. Faults are ValueErrors."""

import os
import re
from datetime import datetime

from woa.system.windows_names import is_reserved

WORK_FOLDER = ".woa-patch"
_QUOTED = re.compile(rb'"((?:[^"\\]|\\[abtnvfr"\\]|\\[0-3][0-7][0-7])*)"')
_ESCAPES = dict(zip(b'abtnvfr"\\', b'\a\b\t\n\v\f\r"\\', strict=True))
_DATE = re.compile(rb"[\t ](\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)?)( [-+]\d\d:?\d\d)?$")
_GIT_FOLDER = re.compile(r"(\.git|git~1)[. ]*([:\\].*)?", re.IGNORECASE | re.DOTALL)


def unquoted(text: bytes) -> bytes:
    def byte(escape: re.Match[bytes]) -> bytes:
        return bytes([_ESCAPES.get(escape[1][0]) or int(escape[1], 8)])

    quoted = _QUOTED.match(text)
    return re.sub(rb"\\([0-7]{3}|.)", byte, quoted[1]) if quoted else text


def labelled(label: bytes, *, dated: bool = False) -> bytes | None:
    """The path after `---` or `+++`, or None for /dev/null."""
    if re.match(rb"/dev/null(\s|$)", label):
        return None
    if dated and b"\t" not in label:
        label = _DATE.sub(b"", label).rstrip(b" ")
    return unquoted(label.partition(b"\t")[0])


def dated_1970(label: bytes) -> bool:
    """Whether a label has the date by which `diff -N` marks a file that does not exist."""
    date = _DATE.search(label)
    if not (date and date[2]):
        return False
    return datetime.fromisoformat((date[1] + date[2][1:]).decode()).timestamp() == 0


def stripped(path: bytes, folders: int) -> bytes:
    """The path without its first folders; empty if it has too few."""
    parts = path.split(b"/", folders)
    return re.sub(rb"//+", b"/", parts[folders]) if len(parts) > folders else b""


def named_twice(paths: bytes, folders: int) -> bytes:
    """The name in `a/NAME b/NAME`, in which NAME may hold spaces; empty if the two differ."""
    for space in re.finditer(rb" ", paths[:8192]):
        first, second = paths[: space.start()], paths[space.end() :]
        name = stripped(unquoted(first), folders)
        if name and name == stripped(unquoted(second), folders):
            return name
    return b""


def decoded(name: bytes) -> str:
    if not name:
        raise ValueError("the file's name is missing, or lacks its a/ or b/ prefix")
    return os.fsdecode(name)


def objection(name: str, windows: bool = os.name == "nt") -> str:
    """Why a patch may not touch this name; empty if it may."""
    parts = name.split("/")
    if "\0" in name or {"", ".", ".."} & set(parts):
        return "is not a plain path inside the tree"
    if len(name) > 4096 or max(map(len, parts)) > 255:
        return "is too long a name"
    if any(map(_GIT_FOLDER.fullmatch, parts)) or parts[0].lower() == WORK_FOLDER:
        return "lies in a folder that belongs to git or woa"
    if windows and is_reserved(name):
        return "is not a name that Windows allows"
    return ""
