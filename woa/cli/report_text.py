"""The end of woa test: the report, its files and the exit code."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from pathlib import Path

import typer

from woa.cli import output
from woa.cli.run_text import give_up
from woa.errors import UsageError, WoaError
from woa.pipeline.failure import StageFailed
from woa.recipes.setup import Setup
from woa.recipes.testing import Reference
from woa.reports.baseline import Comparison, compare, read_baseline, write_baseline
from woa.reports.report import STATUSES, CaseResult, Problem, Report, one_line
from woa.testing.remote.outcome import RunOutcome
from woa.testing.stage import why_not_passed

_LONGEST_FULL_TABLE = 40


@dataclass(frozen=True)
class Outputs:
    """`known` is the baseline's content, read before the run so that a bad one costs no time."""

    junit: Path | None
    known: dict[str, str] | None
    to_write: Path | None

    @classmethod
    def checked(cls, junit: Path | None, baseline: Path | None, to_write: Path | None) -> "Outputs":
        if baseline and to_write:
            raise UsageError(
                "conflicting-options",
                "--write-baseline reads its file too",
                "Leave out --baseline.",
            )
        if baseline and not baseline.exists():
            raise UsageError(
                "no-baseline", f"there is no baseline {baseline}", "Make it with --write-baseline."
            )
        for path in filter(None, (junit, to_write)):
            if path.is_dir() or any(parent.is_file() for parent in path.parents):
                raise UsageError("cannot-write", f"cannot write the file {path}", "Check the path.")
        if to_write and to_write.exists():
            read_baseline(to_write)
        return cls(junit, read_baseline(baseline) if baseline else None, to_write)

    def excused(self, report: Report) -> Collection[str]:
        return report.failures if self.to_write else self.known or ()


def conclude(ending: RunOutcome, setup: Setup, outputs: Outputs, context: typer.Context) -> None:
    report, failure, fields = ending.report, ending.failure, ending.fields
    known = outputs.known
    if report:
        written = outputs.to_write if report.tests and not (failure or report.problem) else None
        if written:
            write_baseline(written, report)
            known = read_baseline(written)
            output.tell(f"Wrote {written}, with {len(known)} known to fail")
        elif outputs.to_write:
            output.tell(f"warning: the run is not whole, so {outputs.to_write} was not written")
        comparison = None if known is None else compare(report, known)
        given = context.params
        reference = None if given["smoke"] or given["failed"] else setup.recipe.test.reference
        reference = reference if reference and reference.total else None
        shown = {"totals": report.totals, "baseline": comparison, "reference": reference}
        fields = fields | shown | asdict(report)
        if not given["as_json"]:
            _print(report, comparison, reference)
        if not failure and (reason := why_not_passed(report, known or ())):
            failure = WoaError("tests-failed", reason, _what_next(report))
    if outputs.junit:
        from woa.reports.junit import write_junit

        write_junit(outputs.junit, setup.recipe.name, report or _no_report(failure), known or {})
    if failure:
        give_up(failure, fields, context, setup.host.shell)
    if context.params["as_json"]:
        output.print_json({"ok": True, **fields})


def _no_report(failure: WoaError | None) -> Report:
    """So that a CI server does not show an earlier run's file."""
    if isinstance(failure, StageFailed):
        message = f"the {failure.stage} stage failed: {failure.first_error}"
        return Report(problem=Problem(message, log=str(failure.log)))
    return Report(problem=Problem(failure.message) if failure else None)


def _what_next(report: Report) -> str:
    if problem := report.problem:
        return "\n".join(filter(None, [problem.fix, problem.log and f"See {problem.log}"]))
    if [test.label for test in report.tests] == ["smoke"]:
        return "See its log."
    return "See the logs above. To run only the failures again, add --failed."


def _print(report: Report, comparison: Comparison | None, reference: Reference | None) -> None:
    if not report.tests:
        if not report.problem:
            output.say("Nothing failed last time, so there is nothing to run again.")
        return
    marks: dict[str, str] = {}
    for mark in ("new", "known", "fixed") if comparison else ():
        marks |= dict.fromkeys(getattr(comparison, mark), mark)
    _print_tests(report.tests, marks)
    # The new failures come last, where the eye is.
    for test in sorted(report.tests, key=lambda t: (t.failed, marks.get(t.label) != "known")):
        if test.log:
            output.say(f"\n{one_line(test.label)}: {_outcome(test, marks)}")
            output.say(f"  first error: {test.first_error or 'none found'}\n  log: {test.log}")
    output.say()
    _print_totals(report, reference)
    if comparison:
        counts = [f"{len(labels)} {name}" for name, labels in asdict(comparison).items()]
        output.say(f"\nAgainst the baseline: {', '.join(counts[: 4 if comparison.absent else 3])}")


def _print_tests(tests: list[CaseResult], marks: dict[str, str]) -> None:
    if len(tests) > _LONGEST_FULL_TABLE:
        usual = ("passed", "skipped", "not-run")
        tests = [test for test in tests if test.status not in usual or test.label in marks]
    rows = [
        (one_line(t.label), _outcome(t, marks), t.seconds and output.format_duration(t.seconds))
        for t in tests
    ]
    if rows:
        output.print_table(("TEST", "RESULT", "TIME"), [(a, b, time or "") for a, b, time in rows])


def _outcome(test: CaseResult, marks: dict[str, str]) -> str:
    notes = ", ".join(filter(None, ["cached" * test.cached, marks.get(test.label)]))
    return test.status.replace("-", " ") + (f" ({notes})" if notes else "")


def _print_totals(report: Report, reference: Reference | None) -> None:
    totals = report.totals
    names = ["total", *(status.replace("-", "_") for status in STATUSES), "cached"]
    names = [name for name in names if totals[name] or name in ("passed", "failed")]
    rows: list[list[object]] = [["this run", *(totals[name] for name in names)]]
    if reference:
        theirs = asdict(reference)
        rows.append([reference.label or "reference", *(theirs.get(name, "") for name in names)])
    output.print_table(["", *(name.replace("_", " ").upper() for name in names)], rows)
