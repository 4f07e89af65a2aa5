"""woa clean."""

import typer

from woa.cli import options, output, run_options
from woa.cli.progress import Console
from woa.pipeline.clean import clean_workspace
from woa.pipeline.request import RunRequest
from woa.pipeline.workspace import with_other_trees

commands = typer.Typer()


@commands.command()
def clean(
    recipe: options.RecipeName = None,
    source: run_options.Source = None,
    pins: options.Pins = None,
    as_json: options.Json = False,
) -> None:
    """Free a recipe's disk space. Your checkouts, edits and wheels stay."""
    projects = with_other_trees(RunRequest(recipe=recipe, source=source, pins=pins).project())
    console = Console()
    results = [clean_workspace(project, console) for project in projects]
    freed = sum(result.freed_bytes for result in results)
    kept = [tree for result in results for tree in result.kept]
    if as_json:
        output.print_json({"ok": True, "freed_bytes": freed, "kept": kept})
        return
    for tree in kept:
        output.say(f"Kept {tree}: it holds edits")
    output.say(f"Freed {output.format_size(freed)}")
