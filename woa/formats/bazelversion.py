"""Reads .bazelversion, in which a project names the Bazel that builds it."""

import re
from dataclasses import dataclass
from pathlib import Path

from woa.system.text import read_text

_VERSION = re.compile(
    r"(?:(?P<fork>[\w-]+)/)?"
    r"(?P<release>[0-9]+(?:\.[0-9]+)*(?:rc[0-9]+|-[\w.-]+)?)"
    r"(?:\.[x*])?"
)


@dataclass(frozen=True)
class BazelVersion:
    """A Bazel that a project asks for.

    `release` is a version, or the start of one. `fork` is the owner of another repository.
    """

    release: str = ""
    fork: str = ""


def read_bazelversion(file: Path) -> BazelVersion:
    """The Bazel that a file names. Empty if it is missing, or says "latest" or a commit."""
    if not file.is_file():
        return BazelVersion()
    words = re.sub(r"#.*", "", read_text(file)).split()
    named = _VERSION.fullmatch(words[0]) if words else None
    return BazelVersion(named["release"], named["fork"] or "") if named else BazelVersion()
