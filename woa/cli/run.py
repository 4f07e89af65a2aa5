"""woa run: one program, on a device."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from woa.cli import output
from woa.cli.progress import Console
from woa.devices import statuses, under_bazel
from woa.devices.choose import is_device_name, open_device
from woa.devices.device import LOST_MARKER, DeviceLost, Launch, ProgramExit
from woa.devices.runner import FAILURE_VARIABLE, OFFLINE_VARIABLE, leave_failure
from woa.errors import Interrupted, UsageError, WoaError
from woa.system.host import Host, this_host

commands = typer.Typer()

_OPTIONS = ("--device", "--timeout", "--send")
_LONGEST_TIMEOUT = 1_000_000


def unambiguous(words: list[str]) -> list[str]:
    """Rewrite the command's words as OPTIONS -- PROGRAM ARGS.

    Options that follow PROGRAM are woa's only if `--` or the end of the line comes next.
    """
    before, rest = _split_options(words)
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
    device: Annotated[
        str | None,
        typer.Option(metavar="D", help="local, emulator or ssh://[USER@]HOST[:PORT]."),
    ] = None,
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
    if timeout is not None and not 0 < timeout <= _LONGEST_TIMEOUT:
        raise UsageError(
            "bad-option",
            f"--timeout is {timeout:g}",
            f"Give seconds, above 0 and up to {_LONGEST_TIMEOUT:,}.",
        )
    for path in send or []:
        if not path.exists():
            raise UsageError(
                "no-such-file", f"cannot send {path}: it does not exist", "Check the path."
            )
    is_test = under_bazel.is_test(os.environ)
    if is_test and os.environ.get("HOME") == os.environ["TEST_TMPDIR"]:
        # WOA_HOME's default lies in the user's real home, which the system still knows.
        del os.environ["HOME"]
    host = this_host()
    words = arguments or []
    data = [Path(os.path.abspath(path)) for path in [*(send or []), *_files_named(words)]]
    launch = Launch(_find(program), words, data=data, timeout=timeout)
    try:
        ended = _run_on(
            device, under_bazel.as_test(launch, host.environ) if is_test else launch, host
        )
    except KeyboardInterrupt:
        if not is_test:
            raise
        # Bazel has ended the test, as at a timeout, and says why itself.
        raise typer.Exit(Interrupted.exit_code) from None
    except WoaError as error:
        leave_failure(error, host.environ)
        raise
    if ended.problem:
        output.failed(ended.problem)
    raise typer.Exit(statuses.exit_code(ended.status, host.is_windows))


def _run_on(name: str | None, launch: Launch, host: Host) -> ProgramExit:
    device = open_device(name, host, Console(), offline=bool(host.environ.get(OFFLINE_VARIABLE)))
    try:
        return device.run(launch)
    except DeviceLost:
        if under_bazel.is_test(host.environ) or FAILURE_VARIABLE in host.environ:
            output.tell(f"\n{LOST_MARKER} {device.name}")
        raise


def _find(program: str) -> Path:
    path = Path(program)
    if not os.path.isfile(path) and os.path.isfile(f"{program}.exe"):
        path = Path(f"{program}.exe")
    # The system follows a link before it goes up from it. `abspath` would not.
    return path.parent.resolve() / path.name if ".." in path.parts else path.absolute()


def _files_named(arguments: Sequence[str]) -> list[Path]:
    """The relative files that arguments name, alone or after an equals sign."""
    names = [name for word in arguments for name in (word, word.partition("=")[2])]
    return [Path(name) for name in names if not os.path.isabs(name) and os.path.isfile(name)]
