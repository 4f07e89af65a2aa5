"""What a run of tests came to."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args

Status = Literal["passed", "flaky", "failed", "timed-out", "failed-to-build", "skipped", "not-run"]
STATUSES: tuple[Status, ...] = get_args(Status)
FAILURES: tuple[Status, ...] = ("failed", "timed-out", "failed-to-build")
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


@dataclass(frozen=True)
class CaseResult:
    """One test target. Only one that did not simply pass has a `log` and a `first_error`."""

    label: str
    status: Status
    cached: bool = False
    seconds: float = 0
    log: str | None = None
    first_error: str | None = None

    @property
    def failed(self) -> bool:
        return self.status in FAILURES


@dataclass(frozen=True)
class Problem:
    """Why a run cannot pass, whatever its tests did."""

    message: str
    fix: str = ""
    log: str | None = None


@dataclass(frozen=True)
class Report:
    tests: list[CaseResult] = field(default_factory=list)
    problem: Problem | None = None

    @property
    def totals(self) -> dict[str, int]:
        """The statuses add up to `total`. A cached test also counts under its status."""
        counts = Counter(test.status for test in self.tests)
        return {
            "total": len(self.tests),
            **{status.replace("-", "_"): counts[status] for status in STATUSES},
            "cached": sum(test.cached for test in self.tests),
        }

    @property
    def failures(self) -> list[str]:
        return [test.label for test in self.tests if test.failed]


def report_from(stored: Mapping[str, Any]) -> Report | None:
    """The report in a JSON object that woa wrote, if it holds a whole one."""
    try:
        tests = [CaseResult(**_known(CaseResult, test)) for test in stored["tests"]]
        problem = stored["problem"] and Problem(**_known(Problem, stored["problem"]))
    except (KeyError, TypeError):
        return None
    return Report(tests, problem) if all(test.status in STATUSES for test in tests) else None


def one_line(text: str) -> str:
    """A test may print anything, and none of it may act on the user's terminal."""
    words = " ".join(_COLOUR.sub("", text).split())
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in words)


def _known(kind: type, given: Mapping[str, Any]) -> dict[str, Any]:
    return {each.name: given[each.name] for each in fields(kind)}
