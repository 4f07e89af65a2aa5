"""A report of tests, as tables."""

from dataclasses import asdict
from pathlib import Path

from woa.cli import output
from woa.explain.logs import last_backtrace
from woa.recipes.testing import Reference
from woa.reports.baseline import Comparison
from woa.reports.report import STATUSES, CaseResult, Report
from woa.system.text import one_line

_LONGEST_FULL_TABLE = 40
_MOST_FRAMES = 16


def print_report(
    report: Report, comparison: Comparison | None, reference: Reference | None
) -> None:
    if not report.tests:
        if not report.problem:
            output.say("Nothing failed last time, so there is nothing to run again.")
        return
    marks: dict[str, str] = {}
    if comparison:
        marks |= dict.fromkeys(comparison.new, "new")
        marks |= dict.fromkeys(comparison.known, "known")
        marks |= dict.fromkeys(comparison.fixed, "fixed")
    _print_tests(report.tests, marks)
    # The new failures come last, where the eye is.
    for test in sorted(report.tests, key=lambda t: (t.failed, marks.get(t.label) != "known")):
        if test.log or test.first_error:
            output.say(f"\n{one_line(test.label)}: {_outcome(test, marks)}")
            output.say(output.first_error_line(test.first_error or "none found"))
        if test.log:
            for frame in last_backtrace(Path(test.log))[:_MOST_FRAMES]:
                output.say_verbatim(f"    {frame}")
            output.say(f"  log: {test.log}")
    output.say()
    _print_totals(report, reference)
    if report.cases:
        output.say(f"\nGoogleTest cases: {report.cases}")
    if comparison:
        groups = asdict(comparison)
        if not comparison.absent:
            del groups["absent"]
        counts = ", ".join(f"{len(labels)} {name}" for name, labels in groups.items())
        output.say(f"\nAgainst the baseline: {counts}")


def _print_tests(tests: list[CaseResult], marks: dict[str, str]) -> None:
    if len(tests) > _LONGEST_FULL_TABLE:
        usual = ("passed", "skipped", "not-run")
        tests = [test for test in tests if test.status not in usual or test.label in marks]
    rows = []
    for test in tests:
        time = output.format_duration(test.seconds) if test.seconds else ""
        rows.append((one_line(test.label), _outcome(test, marks), time, str(test.cases or "")))
    if rows:
        headings = ["TEST", "RESULT", "TIME", *(["CASES"] if any(row[3] for row in rows) else [])]
        output.print_table(headings, [row[: len(headings)] for row in rows])


def _outcome(test: CaseResult, marks: dict[str, str]) -> str:
    status = test.status.replace("-", " ")
    notes = ["cached"] if test.cached else []
    if test.label in marks:
        notes.append(marks[test.label])
    return f"{status} ({', '.join(notes)})" if notes else status


def _print_totals(report: Report, reference: Reference | None) -> None:
    totals = report.totals
    names = ["total", *(status.replace("-", "_") for status in STATUSES), "cached"]
    names = [name for name in names if totals[name] or name in ("passed", "failed")]
    rows: list[list[object]] = [["this run", *(totals[name] for name in names)]]
    if reference:
        theirs = asdict(reference)
        rows.append([reference.label or "reference", *(theirs.get(name, "") for name in names)])
    output.print_table(["", *(name.replace("_", " ").upper() for name in names)], rows)
