"""woa patch apply."""

from pathlib import Path
from typing import Annotated

import typer

from woa.cli import output
from woa.cli.options import Json
from woa.patching.apply import PatchConflict, apply_patch

commands = typer.Typer()


@commands.command()
def apply(
    patch: Annotated[Path, typer.Argument(metavar="PATCH", help="A git or unified diff.")],
    tree: Annotated[Path, typer.Option("--tree", metavar="DIR", help="The folder to patch.")],
    check: Annotated[bool, typer.Option("--check", help="Only say whether it fits.")] = False,
    reverse: Annotated[bool, typer.Option("--reverse", help="Take the patch out.")] = False,
    as_json: Json = False,
) -> None:
    """Apply a patch as git would, all or nothing. A second run changes nothing."""
    try:
        applied = apply_patch(patch, tree, check=check, reverse=reverse)
    except PatchConflict as conflict:
        raise typer.Exit(output.failed(conflict, conflicts=conflict.files)) from conflict
    done = "reversed" if reverse else "applied"
    if as_json:
        output.print_json({"ok": True, "changed": applied.changed, "files": applied.files})
    elif applied.changed:
        output.say(f"{patch} {'can be' if check else 'is now'} {done}:")
        for name in applied.files:
            output.say_verbatim(f"  {name}")
    else:
        output.say(f"{patch} is already {done}; nothing to do")
