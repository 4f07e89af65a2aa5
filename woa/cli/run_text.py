"""Runs a plan in front of the user, and ends with what to do next."""

from collections.abc import Sequence
from typing import NoReturn

import typer

from woa.cli import output
from woa.cli.progress import Console
from woa.errors import Interrupted, WoaError, fix_lines
from woa.pipeline.failure import StageFailed
from woa.pipeline.plan import Plan
from woa.pipeline.runner import RunSummary, StageReporter, StageSummary, execute
from woa.system.quoting import Shell, join


class StageConsole(Console, StageReporter):
    def __init__(self, stages: Sequence[str]) -> None:
        super().__init__()
        self._stages = stages

    def stage_begins(self, name: str) -> None:
        self.note(self._heading(name))

    def stage_ends(self, outcome: StageSummary) -> None:
        if outcome.status == "skipped":
            self.note(f"{self._heading(outcome.name)}: up to date")
        elif outcome.status == "done" and outcome.seconds >= 1:
            self.note(f"  done in {output.format_duration(outcome.seconds)}")

    def _heading(self, name: str) -> str:
        return f"[{self._stages.index(name) + 1}/{len(self._stages)}] {name}"


def run_plan(plan: Plan, context: typer.Context) -> tuple[RunSummary, dict[str, object]]:
    """Returns the outcome and its JSON fields, or reports a failure and exits."""
    outcome, fields, failure = attempt(plan, context)
    if failure:
        give_up(failure, fields, context, plan.setup.host.shell)
    return outcome, fields


def attempt(
    plan: Plan, context: typer.Context
) -> tuple[RunSummary, dict[str, object], StageFailed | Interrupted | None]:
    console, outcome = StageConsole(list(plan.stages)), RunSummary()
    if warning := plan.setup.recipe.warning:
        console.warn(warning)
    fields: dict[str, object] = {
        "recipe": plan.setup.recipe.name,
        "host": plan.setup.host.name,
        "workspace": plan.setup.workspace,
        "stages": outcome.stages,
        "warnings": console.warnings,
    }
    try:
        execute(plan, console, outcome, context.params["first"])
    except StageFailed as failure:
        return outcome, fields, failure
    except KeyboardInterrupt:
        return outcome, fields, Interrupted()
    return outcome, fields, None


def give_up(
    failure: WoaError, fields: dict[str, object], context: typer.Context, shell: Shell
) -> NoReturn:
    again = _command_to_continue(context, shell)
    if isinstance(failure, StageFailed):
        _report(failure, again, fields, context.params["as_json"])
    elif isinstance(failure, Interrupted):
        output.failed(Interrupted(f"Nothing is lost. Continue with: {again}"), **fields)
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
        lines.append(f"  first error: {failure.first_error}")
    lines[-1] += fix_lines(failure.fix)
    output.tell("\n".join([*lines, f"  log: {failure.log}", f"  continue with: {again}"]))


def _command_to_continue(context: typer.Context, shell: Shell) -> str:
    """The same command. --from goes, once it has done its work, lest it undo this run's."""
    words = list(context.meta["arguments"])
    own = words.index("--") if "--" in words else len(words)
    for index in reversed(range(own)):
        if words[index] == "--from":
            del words[index : index + 2]
        elif words[index].startswith("--from="):
            del words[index]
    return join(["woa", str(context.info_name), *words], shell)
