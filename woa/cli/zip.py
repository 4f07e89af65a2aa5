"""woa zip repair."""

from pathlib import Path
from typing import Annotated

import typer

from woa.cli import options, output
from woa.cli.progress import Console

commands = typer.Typer()


@commands.command()
def repair(
    zip_path: Annotated[Path, typer.Argument(metavar="ZIP", help="ZIP-0.params lies beside it.")],
    root: Annotated[
        Path | None,
        typer.Option(metavar="EXECROOT", help="Bazel's execution root, if ZIP is not under it."),
    ] = None,
    drop_nested_zips: Annotated[
        bool, typer.Option("--drop-nested-zips", help="Leave out .zip files, as for TensorFlow.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Rebuild a runfiles zip that is empty, damaged or incomplete."""
    from woa.runfiles.repair import repair_zip

    console = Console()
    result = repair_zip(zip_path, root, console, drop_nested=drop_nested_zips)
    if as_json:
        output.print_json({"ok": True, **vars(result), "warnings": console.warnings})
    elif result.repaired:
        for name in result.dropped:
            output.say(f"dropped {name}")
        size = output.format_size(zip_path.stat().st_size)
        output.say(f"Rebuilt {zip_path} ({size}), because {result.problem}.")
    else:
        output.say(f"{zip_path} is sound; nothing changed.")
