"""woa run: one program, on a device."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from woa.cli import options, output
from woa.cli.progress import Console
from woa.devices import statuses, under_bazel
from woa.devices.choose import is_device_name
from woa.devices.running import ProgramRequest, run_program
from woa.errors import Interrupted, UsageError

commands = typer.Typer()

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
            "Write it as: woa run --device D -- PROGRAM ARGS...",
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


class _Run(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # A --json among these words is the program's.
        output.begin(["run"])
        return super().parse_args(ctx, unambiguous(args))


@commands.command(cls=_Run)
def run(
    program: Annotated[str, typer.Argument(metavar="PROGRAM", help="A Windows program.")],
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[-- ARGS...]")] = None,
    device: options.Device = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="S", help="Stop the program after S seconds.")
    ] = None,
    send: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", envvar="WOA_SEND", help="Also send this to an SSH device."),
    ] = None,
) -> None:
    """Run a program on a device, with its input, output and exit code.

    In scripts, write: woa run [OPTIONS] -- PROGRAM ARGS...
    """
    request = ProgramRequest(program, arguments or (), device, timeout, send or ())
    try:
        ended = run_program(request, Console())
    except KeyboardInterrupt:
        if not under_bazel.is_test(os.environ):
            raise
        # Bazel has ended the test, as at a timeout, and says why itself.
        raise typer.Exit(Interrupted.exit_code) from None
    if ended.problem:
        output.failed(ended.problem)
    raise typer.Exit(statuses.exit_code(ended.status, os.name == "nt"))
