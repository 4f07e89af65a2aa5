"""What a run of tests came to."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, astuple, dataclass, field, fields, replace
from typing import Any, Literal, get_args

Status = Literal["passed", "flaky", "failed", "timed-out", "failed-to-build", "skipped", "not-run"]
STATUSES: tuple[Status, ...] = get_args(Status)
FAILURES: tuple[Status, ...] = ("failed", "timed-out", "failed-to-build")


@dataclass(frozen=True)
class CaseCounts:
    """The cases inside a test program, by its own count."""

    passed: int
    failed: int
    skipped: int

    def __str__(self) -> str:
        counts = [f"{n} {word}" for word, n in asdict(self).items() if n or word == "passed"]
        return ", ".join(counts)


def sum_of(counts: Iterable[CaseCounts | None]) -> CaseCounts | None:
    known = [astuple(each) for each in counts if each]
    return CaseCounts(*map(sum, zip(*known, strict=True))) if known else None


@dataclass(frozen=True)
class CaseResult:
    """One test. Only one that did not simply pass has a `log` and a `first_error`."""

    label: str
    status: Status
    cached: bool = False
    seconds: float = 0
    log: str | None = None
    first_error: str | None = None
    cases: CaseCounts | None = None

    @property
    def failed(self) -> bool:
        return self.status in FAILURES

    @property
    def outcome(self) -> str:
        """The status as a progress line shows it."""
        words = self.status.replace("-", " ")
        return f"{words} (cached)" if self.cached else words

    def without_its_device(self) -> "CaseResult":
        """The result of a test that only failed because its device was lost."""
        return replace(self, status="not-run", first_error="the device was lost")


@dataclass(frozen=True)
class Problem:
    """Why a run cannot pass, whatever its tests did."""

    message: str
    fix: str = ""
    log: str | None = None


NOTHING_RAN = Problem(
    "no test ran", "Leave out the filters, or name tests in the recipe's [test] table."
)


def device_lost(name: str) -> Problem:
    fix = "That says nothing about the tests. Run this again when the device is back."
    return Problem(f"the connection to {name} was lost", fix)


@dataclass(frozen=True)
class Report:
    tests: list[CaseResult] = field(default_factory=list)
    problem: Problem | None = None

    @property
    def totals(self) -> dict[str, int]:
        """The count for each status. They add up to `total`; `cached` counts some again."""
        counts = Counter(test.status for test in self.tests)
        return {
            "total": len(self.tests),
            **{status.replace("-", "_"): counts[status] for status in STATUSES},
            "cached": sum(test.cached for test in self.tests),
        }

    @property
    def cases(self) -> CaseCounts | None:
        return sum_of(test.cases for test in self.tests)

    @property
    def failures(self) -> list[str]:
        return [test.label for test in self.tests if test.failed]

    def why_not_passed(self, excused: Collection[str]) -> str | None:
        """The reason for a failing exit code, if there is one. `excused` failures are none."""
        if self.problem:
            return self.problem.message
        count = len([label for label in self.failures if label not in excused])
        if not count:
            return None
        if excused:
            return "1 new failure" if count == 1 else f"{count} new failures"
        total = "1 test" if len(self.tests) == 1 else f"{len(self.tests)} tests"
        return f"{count} of {total} failed"


def report_from(stored: Mapping[str, Any]) -> Report | None:
    """The report in a JSON object that woa wrote, if it holds a whole one."""
    try:
        tests = [_result_from(test) for test in stored["tests"]]
        problem = stored["problem"] and Problem(**_known(Problem, stored["problem"]))
    except (KeyError, TypeError):
        return None
    return Report(tests, problem) if all(test.status in STATUSES for test in tests) else None


def _result_from(stored: Mapping[str, Any]) -> CaseResult:
    cases = CaseCounts(**_known(CaseCounts, stored["cases"])) if stored.get("cases") else None
    return CaseResult(**_known(CaseResult, {**stored, "cases": cases}))


def _known(kind: type, given: Mapping[str, Any]) -> dict[str, Any]:
    return {each.name: given[each.name] for each in fields(kind)}
