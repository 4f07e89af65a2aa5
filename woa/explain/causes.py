"""Finds the signs of known failures in a log."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice

from woa.errors import Finding
from woa.explain.outcome import LogEntry
from woa.explain.patterns import compiled, contexts
from woa.explain.rule import Rank, Rule, Sign, all_rules

_REACH = 60
_CONTEXT_REACH = 200
_TRIES = 3
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Match:
    rule: Rule
    rank: Rank
    line: LogEntry
    support: list[LogEntry]
    name: str

    def finding(self, log: Sequence[LogEntry]) -> Finding:
        around = _around(self.line, log, _CONTEXT_REACH)
        return self.rule.finding(self.name, lambda context: any(around.find(contexts()[context])))


def best_match(lines: Sequence[LogEntry], log: Sequence[LogEntry], rank: Rank) -> Match | None:
    """The earliest sign of one rank in `lines`, a part of `log`. On one line, the first rule's."""
    # A tool that goes on after such a failure calls it a warning, which is a quiet line.
    text = _Text([line for line in lines if line.kind != "quiet" or rank == "despite-success"])
    found = [
        Match(rule, rank, *hit)
        for rule in all_rules()
        for sign in rule.signs
        if (sign.rank or rule.rank) == rank and (hit := _first(sign, text, log))
    ]
    return min(found, key=lambda match: match.line.place, default=None)


class _Text:
    """Lines as one text, without their indents and without the empty ones."""

    def __init__(self, lines: Sequence[LogEntry]) -> None:
        self._lines = [line for line in lines if line.text]
        texts = [line.text.lstrip() for line in self._lines]
        self._text = "\n".join(texts)
        self._ends = list(accumulate(len(text) + 1 for text in texts))

    def find(self, pattern: str) -> Iterator[tuple[LogEntry, str]]:
        for hit in compiled(pattern).finditer(self._text) if self._text else ():
            line = self._lines[bisect_right(self._ends, hit.start())]
            yield line, " ".join((hit.groupdict().get("name") or "").split())[:_LONGEST_NAME]


def _around(line: LogEntry, log: Sequence[LogEntry], reach: int) -> _Text:
    return _Text(log[max(line.place - reach, 0) : line.place + reach])


def _first(
    sign: Sign, text: _Text, log: Sequence[LogEntry]
) -> tuple[LogEntry, list[LogEntry], str] | None:
    """The first line that shows the sign, the nearest one that supports it, and the name."""
    for line, name in islice(text.find(sign.line), _TRIES):
        around = _around(line, log, _REACH)
        if sign.unless and any(around.find(sign.unless)):
            continue
        if not sign.near:
            return line, [], name
        if distances := {it: abs(it.place - line.place) for it, _ in around.find(sign.near)}:
            return line, [min(distances, key=distances.__getitem__)], name
    return None
