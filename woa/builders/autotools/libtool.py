"""Passes on libtool's word that it made no DLL, which would be lost in the build's log."""

from woa.errors import fix_lines
from woa.jobs.session import Follower
from woa.system.progress import Reporter, Task

_FIX = (
    "For a DLL, patch Makefile.am so that the library's _LDFLAGS have -no-undefined. "
    "If a static library will do, add --disable-shared to the options."
)


def no_dll_warning(reporter: Reporter) -> Follower:
    warned = False

    def follow(_: Task, line: str) -> None:
        nonlocal warned
        if not warned and "libtool: warning: undefined symbols not allowed in" in line:
            warned = True
            reporter.warn(f"libtool made a static library in place of a DLL{fix_lines(_FIX)}")

    return follow
