"""The rules' regular expressions, with the terms and contexts of patterns.toml."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from woa.formats.toml import build, read_toml


@dataclass(frozen=True)
class _Patterns:
    terms: dict[str, str]
    contexts: dict[str, str]


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """`%term%` stands for a term. A space also matches a line break, as tools wrap messages."""
    pattern = re.sub(r"%([a-z][a-z0-9-]*)%", lambda it: f"(?:{_file().terms[it[1]]})", pattern)
    return re.compile(pattern.replace(" ", r"(?:\s++)"), re.MULTILINE)


def contexts() -> dict[str, str]:
    """The pattern that shows each tool or circumstance for which there is advice."""
    return _file().contexts


@cache
def _file() -> _Patterns:
    path = Path(__file__).with_name("patterns.toml")
    return build(_Patterns, read_toml(path), path)
