"""The known causes of failure, from rules/*.toml, and how to recognise them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, islice
from pathlib import Path
from typing import Literal

from woa.errors import Finding
from woa.explain.outcome import LogEntry
from woa.formats.toml import build, read_toml

_CAVEATS = {
    "confirmed": "",
    "suggested": " (A report suggests this fix; none confirms it.)",
    "inferred": " (This fix is inferred; no report confirms it.)",
}
_REACH = 60
_TRIES = 3


@dataclass(frozen=True)
class Sign:
    """A line that shows the cause, if `near` matches close to it and `unless` does not.

    A `general` sign counts only when no other does.
    """

    line: str
    near: str = ""
    unless: str = ""
    general: bool = False
    despite_success: bool = False


@dataclass(frozen=True)
class Rule:
    id: str
    message: str
    fix: str
    basis: Literal["confirmed", "suggested", "inferred"]
    source: str
    lines: tuple[str, ...] = ()
    when: tuple[Sign, ...] = ()

    @property
    def signs(self) -> list[Sign]:
        return [*map(Sign, self.lines), *self.when]


@dataclass(frozen=True)
class _RuleFile:
    rule: tuple[Rule, ...]


@dataclass(frozen=True)
class Match:
    rule: Rule
    general: bool
    line: LogEntry
    support: list[LogEntry]
    name: str

    def finding(self, severity: Literal["error", "warning"] = "error") -> Finding:
        message = self.rule.message.replace("{name}", self.name)
        fix = self.rule.fix.replace("{name}", self.name) + _CAVEATS[self.rule.basis]
        return Finding(self.rule.id, severity, message, fix)


@cache
def all_rules() -> list[Rule]:
    paths = sorted(Path(__file__).with_name("rules").glob("*.toml"))
    return [rule for path in paths for rule in build(_RuleFile, read_toml(path), path).rule]


def matches(
    lines: Sequence[LogEntry], log: Sequence[LogEntry], despite_success: bool
) -> list[Match]:
    """The signs that `lines`, a part of `log`, show: the best first."""
    text = _Text([line for line in lines if line.kind != "quiet"])
    found = [
        match
        for rule in all_rules()
        for sign in rule.signs
        if sign.despite_success == despite_success and (match := _first(rule, sign, text, log))
    ]
    return sorted(found, key=lambda match: (match.general, match.line.place))


def compiled(pattern: str) -> re.Pattern[str]:
    # A space also matches a line break and an indent, as tools wrap their messages.
    return re.compile(pattern.replace(" ", r"(?:\s++)"), re.MULTILINE)


class _Text:
    def __init__(self, lines: Sequence[LogEntry]) -> None:
        self._lines = lines
        self._text = "\n".join(line.text for line in lines)
        self._ends = list(accumulate(len(line.text) + 1 for line in lines))

    def find(self, pattern: str) -> Iterator[tuple[LogEntry, str]]:
        for hit in compiled(pattern).finditer(self._text) if self._text else ():
            line = self._lines[bisect_right(self._ends, hit.start())]
            yield line, hit.groupdict().get("name") or ""


def _first(rule: Rule, sign: Sign, text: _Text, log: Sequence[LogEntry]) -> Match | None:
    for line, name in islice(text.find(sign.line), _TRIES):
        around = _Text(log[max(line.place - _REACH, 0) : line.place + _REACH])
        support = [other for other, _ in islice(around.find(sign.near), 1)] if sign.near else []
        if (support or not sign.near) and not (sign.unless and any(around.find(sign.unless))):
            return Match(rule, sign.general, line, support, name)
    return None
