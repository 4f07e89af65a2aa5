"""Counts the cases inside a GoogleTest program, from the summary that it prints last."""

import re

from woa.reports.report import CaseCounts
from woa.system.text import without_colour

_RAN = re.compile(r"\[==========\] \d+ tests? from \d+ test \w+ ran\.")
_COUNT = re.compile(r"(?m)^\[ +(PASSED|FAILED|SKIPPED) +\] (\d+) tests?[.,]")


def gtest_counts(printed: str) -> CaseCounts | None:
    """The sum of every summary in the text. None if it has none, as after a crash."""
    _, *summaries = _RAN.split(without_colour(printed))
    counts = dict.fromkeys(("passed", "failed", "skipped"), 0)
    for word, number in _COUNT.findall("\n".join(summaries)):
        counts[word.lower()] += int(number)
    return CaseCounts(**counts) if summaries else None
