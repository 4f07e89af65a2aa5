"""woa status, woa clean, woa recipes."""

from pathlib import Path

import typer

from woa.cli import options, output
from woa.cli import run_options as shared
from woa.cli.progress import Console
from woa.pipeline.clean import clean as clean_workspace
from woa.pipeline.workspace import last_wheel, stage_statuses, with_other_trees
from woa.recipes.load import built_in_names, load_recipe
from woa.recipes.setup import Setup
from woa.system.host import HOSTS

commands = typer.Typer()


@commands.command()
def status(
    context: typer.Context,
    recipe: options.RecipeName = None,
    source: shared.Source = None,
    as_json: options.Json = False,
) -> None:
    """Show what is done, and where it lies."""
    setup, *others = with_other_trees(shared.setup_from(context))
    if as_json:
        output.print_json({**_status(setup), "other_trees": list(map(_status, others))})
        return
    for index, each in enumerate([setup, *others]):
        output.say(f"{'' if index == 0 else chr(10)}{each.recipe.name} in {each.tree}")
        output.say(f"workspace: {each.workspace}")
        if wheel := last_wheel(each):
            output.say(f"wheel: {wheel}")
        rows = [
            (s.name, s.status, s.finished or "", _time(s.seconds, s.status), s.log or "")
            for s in stage_statuses(each)
        ]
        output.print_table(("STAGE", "STATUS", "ENDED", "TOOK", "LOG"), rows)


@commands.command()
def clean(
    context: typer.Context,
    recipe: options.RecipeName = None,
    source: shared.Source = None,
    pins: options.Pins = None,
    as_json: options.Json = False,
) -> None:
    """Free a recipe's disk space. Your checkouts, edits and wheels stay."""
    console = Console()
    results = [clean_workspace(s, console) for s in with_other_trees(shared.setup_from(context))]
    freed = sum(result.freed_bytes for result in results)
    kept = [tree for result in results for tree in result.kept]
    if as_json:
        output.print_json({"ok": True, "freed_bytes": freed, "kept": kept})
        return
    for tree in kept:
        output.say(f"Kept {tree}: it holds edits")
    output.say(f"Freed {output.format_size(freed)}")


@commands.command()
def recipes(as_json: options.Json = False) -> None:
    """List the built-in recipes, their hosts, and how far each is verified."""
    listed = [
        {
            "name": recipe.name,
            "description": recipe.description,
            "target": recipe.target,
            "hosts": recipe.build_hosts,
            "bootstrap_hosts": [host for host in HOSTS if recipe.stages_on(host)],
            "verified": recipe.verified,
            "warning": recipe.warning,
        }
        for recipe in map(load_recipe, built_in_names())
    ]
    if as_json:
        output.print_json({"recipes": listed})
        return
    for entry in listed:
        partly = [host for host in entry["bootstrap_hosts"] if host not in entry["hosts"]]
        hosts = ", ".join([*entry["hosts"], *(f"{host} (bootstrap only)" for host in partly)])
        output.say(f"{entry['name']}: {entry['description']}")
        output.say(f"  hosts: {hosts}\n  verified: {entry['verified']}")
        if entry["warning"]:
            output.say(f"  warning: {entry['warning']}")


def _status(setup: Setup) -> dict[str, object]:
    return {
        "recipe": setup.recipe.name,
        "workspace": setup.workspace,
        "source": setup.tree,
        "logs": Path(setup.workspace, "logs"),
        "wheel": last_wheel(setup),
        "stages": stage_statuses(setup),
    }


def _time(seconds: float, status: str) -> str:
    return output.format_duration(seconds) if status in ("done", "changed") else ""
