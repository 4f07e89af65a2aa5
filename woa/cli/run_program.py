"""The part of `woa run` that needs no typer. A suite calls that command for each of its tests."""

import os

from woa.cli import output
from woa.cli.progress import Console
from woa.devices import endings, statuses, under_bazel
from woa.devices.runner import leave_failure
from woa.devices.running import ProgramRequest, run_program
from woa.errors import CommandTimeout, Interrupted, WoaError, from_os_error


def plain_request(words: list[str]) -> ProgramRequest | None:
    """The request, if it has no option but --device. Any other is for typer to read."""
    output.begin(["run"])  # A --json among these words is the program's.
    if os.environ.get("WOA_SEND"):
        return None
    device = None
    if len(words) > 2 and words[0] == "--device":
        _, device, *words = words
    match words:
        case ["--", program, *arguments]:
            return ProgramRequest(program, tuple(arguments), device)
        case [program, *arguments] if not program.startswith("-"):
            return ProgramRequest(program, tuple(arguments), device)
    return None


def run_and_report(request: ProgramRequest) -> int:
    """Run the program, say why if it crashed, and return woa's exit code."""
    try:
        ended = run_program(request, Console())
    except KeyboardInterrupt:
        if not under_bazel.is_test(os.environ):
            raise
        # Bazel has ended the test, as at a timeout, and says why itself.
        return Interrupted.exit_code
    except Exception as error:
        # To a build system, woa's own exit code 1 would be the program's.
        if not endings.is_runner() or isinstance(error, CommandTimeout):
            raise
        failure = _as_failure(error)
        leave_failure(failure, os.environ)
        output.failed(failure)
        return endings.end_as(None)
    if ended.problem:
        output.failed(ended.problem)
    if not endings.is_runner():
        return statuses.exit_code(ended.status, os.name == "nt")
    if ended.problem and ended.problem.id == "no-display":
        # The program could not do its work, and its exit code is woa's.
        leave_failure(ended.problem, os.environ)
        return endings.end_as(None)
    return endings.end_as(ended)


def _as_failure(error: Exception) -> WoaError:
    if isinstance(error, OSError):
        return from_os_error(error)
    return (
        error if isinstance(error, WoaError) else WoaError("internal", f"internal error: {error!r}")
    )
