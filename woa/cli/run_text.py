"""A run in front of the user: its stages as they go, and what to do next if it stops."""

from collections.abc import Sequence
from typing import NoReturn

import typer

from woa.cli import output
from woa.cli.progress import Console
from woa.cli.run_options import Invocation
from woa.engine.failure import StageFailed
from woa.engine.runner import StageSummary
from woa.errors import Interrupted, WoaError, fix_lines
from woa.pipeline.run import StageReporter
from woa.system.quoting import join
from woa.system.redact import redact_words


class StageConsole(Console, StageReporter):
    def run_begins(self, stages: Sequence[str]) -> None:
        self._stages = stages

    def stage_begins(self, name: str) -> None:
        self.note(self._heading(name))

    def stage_ends(self, summary: StageSummary) -> None:
        if summary.status == "skipped":
            self.note(f"{self._heading(summary.name)}: up to date")
        elif summary.status == "done" and summary.seconds >= 1:
            self.note(f"  done in {output.format_duration(summary.seconds)}")

    def _heading(self, name: str) -> str:
        return f"[{self._stages.index(name) + 1}/{len(self._stages)}] {name}"


def give_up(failure: WoaError, fields: dict[str, object], invocation: Invocation) -> NoReturn:
    """Report what stopped a run, and exit."""
    again = join(redact_words(invocation.again), invocation.request.chosen_host().shell)
    if isinstance(failure, StageFailed):
        _report(failure, again, fields, invocation.as_json)
    elif isinstance(failure, Interrupted):
        output.failed(Interrupted(f"Nothing is lost. Continue with:\n{again}"), **fields)
    else:
        output.failed(failure, **fields)
    raise typer.Exit(failure.exit_code) from failure


def _report(failure: StageFailed, again: str, fields: dict[str, object], as_json: bool) -> None:
    if as_json:
        error = {
            "id": failure.id,
            "message": failure.message,
            "fix": failure.fix,
            "stage": failure.stage,
            "first_error": failure.first_error,
            "log": failure.log,
            "continue": again,
        }
        output.print_json({"ok": False, **fields, "error": error, "findings": failure.findings})
    for finding in failure.findings:
        output.tell(output.format_finding(finding))
    lines = [f"error: the {failure.stage} stage failed: {failure.message}"]
    if failure.first_error != failure.message:
        lines.append(output.first_error_line(failure.first_error))
    lines[-1] += fix_lines(failure.fix)
    output.tell("\n".join([*lines, f"  log: {failure.log}", f"  continue with: {again}"]))
