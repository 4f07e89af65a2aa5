"""woa clean."""

from pathlib import Path

import typer

from woa.builders.project import Project
from woa.cli import options, output, run_options
from woa.cli.progress import Console
from woa.errors import UsageError
from woa.pipeline.clean import clean_workspace
from woa.pipeline.request import RunRequest
from woa.pipeline.workspace import with_other_trees, workspaces_of
from woa.sources.own_tree import some_of
from woa.system.home import Home

commands = typer.Typer()


@commands.command()
def clean(
    recipe: options.RecipeName = None,
    source: run_options.Source = None,
    pins: options.Pins = None,
    as_json: options.Json = False,
) -> None:
    """Free a recipe's disk space. Your checkouts, edits and wheels stay."""
    request = RunRequest(recipe=recipe, source=source, pins=pins)
    home, console = request.chosen_host().home, Console()
    workspaces = _workspaces(home, request)
    results = [clean_workspace(home, *workspace, console) for workspace in workspaces.items()]
    freed = sum(result.freed_bytes for result in results)
    kept = [entry for result in results for entry in result.kept]
    if as_json:
        paths = [entry.path for entry in kept]
        output.print_json({"ok": True, "freed_bytes": freed, "kept": paths, "why_kept": kept})
        return
    for entry in kept:
        output.say(f"Kept {entry.path}: {entry.reason}")
        if entry.files:
            output.say(f"  {some_of(entry.files)}")
    output.say(f"Freed {output.format_size(freed)}")


def _workspaces(home: Home, request: RunRequest) -> dict[Path, Project | None]:
    """Each workspace's project. One that has been deleted or given another name has none."""
    try:
        projects = with_other_trees(request.project())
    except UsageError as error:
        if error.id == "no-recipe" and (left := workspaces_of(home, request.recipe or "")):
            return dict.fromkeys(left)
        raise
    former = [] if request.source else workspaces_of(home, str(projects[0].file))
    return dict.fromkeys(former) | {Path(project.workspace.root): project for project in projects}
