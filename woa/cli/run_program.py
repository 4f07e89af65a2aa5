"""The part of `woa run` that needs no typer. A suite calls that command for each of its tests."""

import os

from woa.cli import output
from woa.cli.progress import Console
from woa.devices import statuses, under_bazel
from woa.devices.running import ProgramRequest, run_program
from woa.errors import Interrupted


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
    if ended.problem:
        output.failed(ended.problem)
    return statuses.exit_code(ended.status, os.name == "nt")
