"""woa python."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from woa.cli import options, output
from woa.cli.progress import Console
from woa.devices import statuses
from woa.errors import UsageError

commands = typer.Typer()

Version = Annotated[
    str | None,
    typer.Option("--python", metavar="VERSION", help="Such as 3.13, or 3.14t for free-threaded."),
]
Root = Annotated[
    Path | None,
    typer.Option("--python-root", metavar="DIR", help="A Windows CPython, not a pinned one."),
]


class _Python(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # A --json among these words is the program's.
        output.begin(["python"])
        try:
            return super().parse_args(ctx, args)
        except typer.TyperException as error:
            fix = "Put Python's own arguments after --, as in:\nwoa python -- -m pytest"
            raise UsageError("bad-option", error.format_message(), fix) from error


@commands.command(cls=_Python, context_settings={"allow_interspersed_args": False})
def python(
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[-- ARGS...]", help="Python's own arguments.")
    ] = None,
    version: Version = None,
    root: Root = None,
    requirements: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="REQ", help="A package, such as 'numpy>=2', or a wheel."),
    ] = None,
    files: Annotated[
        list[Path] | None,
        typer.Option("-r", "--requirement", metavar="FILE", help="A file of requirements."),
    ] = None,
    find_links: options.FindLinks = None,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Look again for the newest versions that fit.")
    ] = False,
    variables: Annotated[
        list[str] | None, typer.Option("--env", metavar="NAME=VALUE", help="Set a variable.")
    ] = None,
    device: options.Device = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="S", help="Stop Python after S seconds.")
    ] = None,
    send: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Also send this to an SSH device.")
    ] = None,
    pins: options.Pins = None,
    offline: options.Offline = False,
) -> None:
    """Run ARM64 Windows Python on a device, with the packages that you name.

    The default is Python 3.14.
    """
    from woa.python.env.environment import Packages
    from woa.python.running import PythonRequest, run_python

    request = PythonRequest(
        arguments=arguments or (),
        python=version,
        python_root=root,
        packages=Packages(requirements or (), files or (), find_links or ()),
        variables=dict(map(_assignment, variables or ())),
        device=device,
        timeout=timeout,
        send=send or (),
        pins=pins,
        offline=offline,
        refresh=refresh,
        at_terminal=bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()),
    )
    ended = run_python(request, Console())
    if ended.problem:
        output.failed(ended.problem)
    raise typer.Exit(statuses.exit_code(ended.status, os.name == "nt"))


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise UsageError("bad-option", f"--env is {text!r}", "Write it as --env NAME=VALUE.")
    return name, value
