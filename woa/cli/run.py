"""woa run: one program, on a device."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from woa.cli import options, output
from woa.cli.run_program import run_and_report
from woa.devices.running import ProgramRequest

commands = typer.Typer()


class _Run(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # A --json among these words is the program's.
        output.begin(["run"])
        return super().parse_args(ctx, args)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        own, *rest = super().collect_usage_pieces(ctx)
        return [own, "[--]", *rest]


@commands.command(cls=_Run, context_settings={"allow_interspersed_args": False})
def run(
    program: Annotated[str, typer.Argument(metavar="PROGRAM", help="A Windows program.")],
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ARGS...]", help="The program's own arguments."),
    ] = None,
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

    All that follows PROGRAM is the program's.
    """
    request = ProgramRequest(program, arguments or (), device, timeout, send or ())
    raise typer.Exit(run_and_report(request))
