"""The part of `woa run` that needs no typer. A suite calls that command for each of its tests."""

import os

from woa.cli import output
from woa.cli.progress import Console
from woa.devices import statuses, under_bazel
from woa.devices.choose import is_device_name
from woa.devices.running import ProgramRequest, run_program
from woa.errors import Interrupted, UsageError

_OPTIONS = ("--device", "--timeout", "--send")
# These are woa's only before the program.
_FLAGS = ("-v", "--verbose", "-q", "--quiet")


def unambiguous(words: list[str]) -> list[str]:
    """Rewrite the command's words as OPTIONS -- PROGRAM ARGS.

    Options that follow PROGRAM are woa's only if `--` or the end of the line comes next.
    """
    before, rest = _split_options(words)
    if rest and rest[0] in _FLAGS:
        return [rest[0], *unambiguous([*before, *rest[1:]])]
    if not rest or rest[0].startswith("-"):
        return words
    program, *arguments = rest
    after, rest = _split_options(arguments)
    if rest[:1] in ([], ["--"]):
        return [*before, *after, "--", program, *rest[1:]]
    if any(is_device_name(word.removeprefix("--device=")) for word in after):
        raise UsageError(
            "bad-option",
            f"it is not clear whether --device is meant for woa or for {program}",
            "Write it as:\nwoa run --device D -- PROGRAM ARGS...",
        )
    return [*before, "--", program, *arguments]


def _split_options(words: list[str]) -> tuple[list[str], list[str]]:
    end = 0
    while end < len(words) and words[end].partition("=")[0] in _OPTIONS:
        width = 1 if "=" in words[end] else 2
        if end + width > len(words):
            break
        end += width
    return words[:end], words[end:]


def plain_request(words: list[str]) -> ProgramRequest | None:
    """The request, if it has no option but --device. Any other is for typer to read."""
    output.begin(["run"])  # A --json among these words is the program's.
    if os.environ.get("WOA_SEND"):
        return None
    match unambiguous(words):
        case ["--", program, *arguments]:
            return ProgramRequest(program, tuple(arguments))
        case ["--device", device, "--", program, *arguments]:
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
