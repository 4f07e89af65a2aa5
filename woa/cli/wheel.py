"""woa wheel fix and woa wheel audit."""

from pathlib import Path
from typing import Annotated

import typer

from woa.cli import options, output
from woa.cli.progress import Console

commands = typer.Typer()
WheelFile = Annotated[Path, typer.Argument(metavar="WHEEL", help="A .whl file.")]


@commands.command()
def fix(
    wheel: WheelFile,
    out_dir: Annotated[
        Path, typer.Option(*options.OUT, metavar="DIR", help="Where the new wheel goes.")
    ],
    drop: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Remove a requirement.")
    ] = None,
    require: Annotated[
        list[str] | None, typer.Option(metavar="SPEC", help="Add or tighten a requirement.")
    ] = None,
    platform: Annotated[
        str | None, typer.Option(metavar="TAG", help="Retag, if every binary suits the tag.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Copy a wheel with other requirements or another platform tag."""
    from woa.engine.delivery.files import own_file
    from woa.system.home import this_home
    from woa.wheels.fix import fix_wheel

    console = Console()
    fixed = fix_wheel(
        wheel,
        out_dir,
        drop=drop or (),
        require=require or (),
        platform=platform,
        placing=lambda target: own_file(target, this_home(), console),
    )
    for warning in fixed.warnings:
        console.warn(warning)
    if as_json:
        output.print_json({"ok": True, **vars(fixed), "warnings": console.warnings})
        return
    for sign, lines in (("-", fixed.removed), ("+", fixed.added)):
        for line in lines:
            output.say(f"{sign} {line}")
    output.say_verbatim(str(fixed.path))


@commands.command()
def audit(wheel: WheelFile, as_json: options.Json = False) -> None:
    """Say whether a wheel will install and import on Windows."""
    from woa.audit.wheel import audit_wheel

    with Console().task(f"Auditing {wheel.name}"):
        findings = audit_wheel(wheel, excuse_optional=True)
    raise typer.Exit(output.report_findings(findings, as_json, f"{wheel.name} passes the audit."))
