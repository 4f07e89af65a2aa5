"""Says what kind of line a line is. The patterns are in signals.toml."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from woa.formats.toml import build, read_toml

Kind = Literal["quiet", "verdict", "echo", "heading", "diagnostic", "error", "suspect", "plain"]


@dataclass(frozen=True)
class ToolSignals:
    """How a tool says that a run of it begins, and how that run ended."""

    name: str
    succeeded: str
    failed: str = "(?!)"
    starts: str = ""
    whole_build: bool = False
    ends_run: bool = True


@dataclass(frozen=True)
class Aside:
    """Lines that are no failure, whatever they say: from `opens` up to `closes`."""

    opens: str
    closes: str


@dataclass(frozen=True)
class _Signals:
    labels: tuple[str, ...]
    aside: tuple[Aside, ...]
    kinds: dict[Kind, tuple[str, ...]]
    tool: tuple[ToolSignals, ...]
    finished: tuple[str, ...]
    under_way: tuple[str, ...]


@lru_cache(maxsize=1024)
def kind_of(text: str) -> Kind:
    text = text.lstrip()
    return next((kind for kind, pattern in _kinds() if pattern.match(text)), "plain")


def tools() -> tuple[ToolSignals, ...]:
    return _signals().tool


@cache
def labels() -> re.Pattern[str]:
    """What the programs that ran a tool have put before its line."""
    return re.compile(f"(?:{'|'.join(_signals().labels)}){{1,4}}")


@cache
def finished() -> re.Pattern[str]:
    """The last word of a run that succeeded."""
    last_words = [tool.succeeded for tool in tools() if tool.ends_run]
    return re.compile("|".join([*last_words, *_signals().finished]))


@cache
def under_way() -> re.Pattern[str]:
    """A line after which its tool always prints more."""
    return re.compile("|".join(_signals().under_way))


@cache
def asides() -> list[tuple[re.Pattern[str], re.Pattern[str]]]:
    return [(re.compile(it.opens), re.compile(it.closes)) for it in _signals().aside]


@cache
def _signals() -> _Signals:
    path = Path(__file__).with_name("signals.toml")
    return build(_Signals, read_toml(path), path)


@cache
def _kinds() -> list[tuple[Kind, re.Pattern[str]]]:
    return [(kind, re.compile("|".join(patterns))) for kind, patterns in _signals().kinds.items()]
