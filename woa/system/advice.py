"""What is really wrong with a path, or behind an error of the system, as the text of a fix."""

import errno
import os
import re
from itertools import islice
from pathlib import Path, PurePath
from typing import Literal

Wanted = Literal["file", "folder", "either"]
_MOST_NAMES_COMPARED = 5000
_MOST_NAMES_SHOWN = 4
_BY_ERRNO = {
    errno.ENOSPC: "Free some space on that disk. 'woa clean RECIPE' deletes a recipe's builds.",
    errno.EDQUOT: "Your disk quota is used up. 'woa clean RECIPE' deletes a recipe's builds.",
    errno.EROFS: "That disk is read-only. Use a folder on another one.",
    errno.EFBIG: "Use a disk that takes larger files (FAT32 stops at 4 GB), or raise ulimit -f.",
    errno.ENAMETOOLONG: "Use a shorter name, or a folder nearer to the root.",
    errno.EMFILE: "Use fewer --jobs, or raise the limit on open files (ulimit -n).",
    errno.ENOMEM: "Close other programs, or use fewer --jobs.",
    errno.EBUSY: "Close the program that is using it, or let the virus scan end.",
    errno.ENOEXEC: "It is not a program for this machine. A script needs a #! line.",
    errno.EEXIST: "Move it out of the way, or choose another name.",
    errno.EIO: "The disk or the share is failing, or was disconnected. Use another one.",
}
# Windows' errors for a file that a policy forbids, or whose reputation is bad or unknown.
POLICY_ERRORS = (4551, 4556, 4557, 4558, 4559, 4580, 4581, 4582)
BLOCKED_BY_POLICY = (
    "Smart App Control blocks unsigned programs, and makes no exceptions. Turn it off on that "
    "machine, in Windows Security under App & browser control, or sign the program. "
    "If the policy is an organisation's, ask its administrator."
)
# Python gives these a vaguer errno: two sharing violations, a long path, and a bad name.
_BY_WINDOWS_ERROR = {
    32: _BY_ERRNO[errno.EBUSY],
    33: _BY_ERRNO[errno.EBUSY],
    206: "Use a shorter path, or turn on Windows' LongPathsEnabled setting.",
    123: 'Windows allows none of < > : " | ? * in a name.',
    **dict.fromkeys(POLICY_ERRORS, BLOCKED_BY_POLICY),
}
_LEFT_BY_THE_SHELL = {
    r"(^|[\\/])~([\\/]|$)": "Nothing has expanded the ~. Write the home folder in full.",
    r"\$[\w{]|%\w+%": "Nothing has expanded the variable in it. Write its value.",
    r"[*?]": "Either nothing fits that pattern, or nothing has expanded it. Write the name.",
    r'"': 'A quote became part of the path. On Windows, leave out a \\ before the closing ".',
}


def about_os_error(error: OSError, wanted: Wanted = "either") -> str:
    """The next step after an error of the system. Empty if there is none to give."""
    if advice := _BY_WINDOWS_ERROR.get(getattr(error, "winerror", 0)):
        return advice
    if error.errno in _BY_ERRNO:
        return _BY_ERRNO[error.errno]
    if not isinstance(error.filename, str | PurePath):
        return ""
    if isinstance(error, PermissionError):
        path = Path(os.path.abspath(error.filename))
        # This is how Windows refuses to open a folder.
        if wanted == "file" and os.path.isdir(path):
            return about_path(error.filename, wanted)
        return _denied(next(filter(os.path.lexists, (path, *path.parents)), path))
    if isinstance(error, IsADirectoryError):
        return about_path(error.filename, "file")
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return about_path(error.filename, wanted)
    return ""


def about_path(path: str | PurePath, wanted: Wanted = "either") -> str:
    """Why a path does not name what is wanted. Empty if it does."""
    try:
        full = Path(os.path.abspath(path))
    except OSError:
        return "The current folder has been deleted. Change to one that exists."
    there = next(filter(os.path.lexists, (full, *full.parents)), None)
    if there is None:
        return f"There is no drive or share {full.anchor}."
    if not os.path.exists(there):
        return f"{there} is a link that leads nowhere. Restore {os.path.realpath(there)}."
    if there == full:
        return _wrong_kind(Path(path), wanted)
    if not os.path.isdir(there):
        return f"{there} is a file, so nothing can lie below it."
    try:
        return _missing(path, there, full.relative_to(there), wanted)
    except OSError:
        return _denied(there)


def _wrong_kind(path: Path, wanted: Wanted) -> str:
    if wanted == "folder" and not os.path.isdir(path):
        return f"That is a file. Name a folder, such as {os.path.abspath(path.parent)}."
    if wanted == "file" and os.path.isdir(path):
        return "That is a folder. Name a file."
    if wanted == "file" and not os.path.isfile(path):
        return "That is a pipe or a device. Save its contents to a file, and name that."
    return "" if os.access(path, os.R_OK) else _denied(path)


def _missing(given: str | PurePath, folder: Path, rest: PurePath, wanted: Wanted) -> str:
    first, *below = rest.parts
    fits = {"file": os.path.isfile, "folder": os.path.isdir, "either": os.path.exists}[wanted]
    with os.scandir(folder) as entries:
        names = sorted(entry.name for entry in islice(entries, _MOST_NAMES_COMPARED))
    names = [name for name in names if fits(Path(folder, name, *below))]
    for pattern, advice in _LEFT_BY_THE_SHELL.items():
        if re.search(pattern, str(rest)):
            return advice
    if os.name != "nt" and re.match(r"[A-Za-z]:[\\/]|.*\\", str(rest)):
        return "That is a Windows path. Write it as this machine does, with / and no drive."
    if near := closest(first, names):
        meant = Path(folder, near, *below)
        return f"Did you mean {meant if os.path.isabs(given) else os.path.relpath(meant)}?"
    start = "" if os.path.isabs(given) else f" A relative path starts at {os.getcwd()}."
    if below:
        return f"There is no folder {folder / first}.{start}"
    alike = [name for name in names if name[0] != "." and PurePath(name).suffix == rest.suffix]
    if 0 < len(alike) <= _MOST_NAMES_SHOWN:
        return f"Its folder has {', '.join(alike)}.{start}"
    return start.strip() or f"{folder} is there, but has nothing of a like name."


def closest(name: str, names: list[str]) -> str | None:
    """The one of `names` that `name` is a slip for: in letter case, its ending or its spelling."""
    from difflib import get_close_matches

    lowered = {other.lower(): other for other in names}
    name = name.lower()
    extended = [other for other in lowered if other.rpartition(".")[0] == name]
    shuffled = [other for other in lowered if sorted(other) == sorted(name)]
    found = get_close_matches(name, lowered, n=1, cutoff=0.8) or extended or shuffled
    return lowered[found[0]] if found else None


def _denied(path: Path) -> str:
    if os.name == "nt":
        return (
            f"Close any program that has {path} open, and clear its read-only flag. "
            "Or use a place that this account owns."
        )
    from shlex import quote

    return f"Use another place, or get access. To see who has it:\nls -ld {quote(str(path))}"
