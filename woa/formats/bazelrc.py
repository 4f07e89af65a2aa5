"""Writes bazelrc files."""

import re
from collections.abc import Iterable

from woa.errors import UsageError

_BARE = re.compile(r"[\w@%+=:,./*|^$-]+", re.ASCII)


def rc_lines(command: str, flags: Iterable[str]) -> str:
    """A line for each flag, which Bazel reads back as exactly that text."""
    return "".join(f"{command} {_quoted(flag)}\n" for flag in flags)


def _quoted(flag: str) -> str:
    if re.search(r"[\r\n\0]", flag):
        raise UsageError(
            "cannot-quote",
            f"a bazelrc cannot hold a line break: {flag!r}",
            "Write that flag on one line.",
        )
    if _BARE.fullmatch(flag):
        return flag
    return '"' + flag.replace("\\", "\\\\").replace('"', '\\"') + '"'
