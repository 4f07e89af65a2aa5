"""Notices that libtool made no DLL, which it takes for no error."""

import re
from collections.abc import Sequence
from pathlib import Path

from woa.engine.session import Follower
from woa.errors import WoaError, fix_lines
from woa.system.files import walk
from woa.system.progress import Reporter, Task

_FIX = (
    "For a DLL, patch Makefile.am so that the library's _LDFLAGS have -no-undefined. "
    "If a static library will do, configure with --disable-shared."
)


def require_dlls(options: Sequence[str], folder: Path) -> None:
    """Fail a build that is asked for DLLs, if libtool made each of its libraries static."""
    if not {"--enable-shared", "--enable-shared=yes", "--disable-static"}.intersection(options):
        return
    records = {path: path.read_bytes() for path in walk(folder) if path.suffix == ".la"}
    # A library with no libdir is only a part of another.
    libraries = {
        path: text for path, text in records.items() if re.search(rb"(?m)^libdir='[^']", text)
    }
    if libraries and not any(re.search(rb"(?m)^dlname='[^']", it) for it in libraries.values()):
        message = f"the options ask for DLLs, but libtool made {min(libraries).stem} static"
        raise WoaError("libtool-no-dll", message, _FIX)


def no_dll_warning(reporter: Reporter) -> Follower:
    warned = False

    def follow(_: Task, line: str) -> None:
        nonlocal warned
        if not warned and "libtool: warning: undefined symbols not allowed in" in line:
            warned = True
            reporter.warn(f"libtool made a static library in place of a DLL{fix_lines(_FIX)}")

    return follow
