"""woa toolchain env."""

import io
import sys
from enum import StrEnum
from pathlib import PureWindowsPath
from typing import Annotated

import typer

from woa.cli import options, output, run_options
from woa.pipeline.request import RunRequest
from woa.system.quoting import Shell, assignment, join, quote

commands = typer.Typer()


class ShellName(StrEnum):
    powershell = "powershell"
    cmd = "cmd"
    bash = "bash"


@commands.command()
def env(
    recipe: options.RecipeName = None,
    shell: Annotated[
        ShellName | None,
        typer.Option("--shell", case_sensitive=False, help="Default: the host's usual one."),
    ] = None,
    host: run_options.HostName = None,
    source: run_options.Source = None,
    pins: options.Pins = None,
    as_json: options.Json = False,
) -> None:
    """Print the build's environment, to build by hand."""
    project = RunRequest(recipe=recipe, host=host, source=source, pins=pins).project()
    variables = project.environment.variables()
    build = project.builder.manual_command()
    if as_json:
        output.print_json({"env": variables, "cwd": project.workspace.tree, "build": build})
        return
    dialect: Shell = shell.value if shell else project.host.shell
    lines = {name: assignment(name, value, dialect) for name, value in variables.items()}
    if dialect == "bash" and isinstance(project.workspace.tree, PureWindowsPath):
        lines["PATH"] = f'export PATH="$(/usr/bin/cygpath -up {quote(variables["PATH"], "bash")})"'
    script = "".join(f"{line}\n" for line in lines.values())
    if dialect == "cmd" and not script.isascii():
        script = f"@chcp 65001 >nul\n{script}"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\r\n" if dialect == "cmd" else "\n")
    print(script, end="")
    if build:
        # Not on standard output, which a shell evaluates.
        output.tell(f"Build in {project.workspace.tree} with:\n{join(build, dialect)}")
