"""woa init."""

import os
from pathlib import Path
from typing import Annotated

import typer

from woa.cli import options, output
from woa.recipes.init import write_recipe

commands = typer.Typer()


@commands.command()
def init(
    folder: Annotated[str, typer.Argument(metavar="[DIR]", help="The project's root.")] = ".",
    builder: Annotated[
        str | None, typer.Option(metavar="NAME", help="cmake, meson, bazel, autotools or make.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write a woa.toml for the project in a folder."""
    new = write_recipe(Path(os.path.abspath(os.path.expanduser(folder))), builder)
    if as_json:
        fields = {"recipe": new.file, "builder": new.builder, "others": new.others}
        output.print_json({"ok": True, **fields})
        return
    output.say(f"Wrote {new.file}, for {new.builder}. Next, in that folder: woa build")
    if new.others:
        output.say(f"For {' or '.join(new.others)} instead, delete it and give --builder.")
