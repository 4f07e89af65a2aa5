"""woa toolchain env."""

import io
import sys
from enum import StrEnum
from pathlib import PureWindowsPath
from typing import Annotated

import typer

from woa.builders.bazel.command_line import build_command
from woa.cli import options, output
from woa.cli import run_options as shared
from woa.system.quoting import Shell, assignment, join, quote

commands = typer.Typer()


class ShellName(StrEnum):
    powershell = "powershell"
    cmd = "cmd"
    bash = "bash"


@commands.command()
def env(
    context: typer.Context,
    recipe: options.RecipeName = None,
    shell: Annotated[
        ShellName | None,
        typer.Option("--shell", case_sensitive=False, help="Default: the host's usual one."),
    ] = None,
    host: shared.HostName = None,
    source: shared.Source = None,
    pins: options.Pins = None,
    as_json: options.Json = False,
) -> None:
    """Print the build's environment, to run Bazel by hand."""
    setup = shared.setup_from(context)
    variables = setup.environment()
    build = build_command(setup).words if setup.recipe.bazel.targets else []
    if as_json:
        output.print_json({"env": variables, "cwd": setup.tree, "build": build})
        return
    dialect: Shell = shell.value if shell else setup.host.shell
    lines = {name: assignment(name, value, dialect) for name, value in variables.items()}
    if dialect == "bash" and isinstance(setup.tree, PureWindowsPath):
        lines["PATH"] = f'export PATH="$(/usr/bin/cygpath -up {quote(variables["PATH"], "bash")})"'
    script = "".join(f"{line}\n" for line in lines.values())
    if dialect == "cmd" and not script.isascii():
        script = f"@chcp 65001 >nul\n{script}"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\r\n" if dialect == "cmd" else "\n")
    print(script, end="")
    if build:
        # Not on standard output, which a shell evaluates.
        output.tell(f"Build in {setup.tree} with:\n{join(build, dialect)}")
