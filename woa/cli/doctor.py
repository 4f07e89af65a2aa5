"""woa doctor."""

import os
from typing import Annotated

import typer

from woa.cli.options import Json, Pins, RecipeName, at_least_one
from woa.cli.output import report_findings
from woa.doctor.checks import diagnose_machine, diagnose_recipe
from woa.errors import UsageError
from woa.pipeline.request import RunRequest
from woa.recipes.load import FILE_NAME
from woa.system.host import this_host

commands = typer.Typer()


@commands.command()
def doctor(
    recipe: RecipeName = None,
    source: Annotated[
        str | None, typer.Option("--source", metavar="DIR", help="Your own checkout.")
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", callback=at_least_one, metavar="N", help="Check memory for N jobs."),
    ] = None,
    pins: Pins = None,
    as_json: Json = False,
) -> None:
    """Check this machine, and report every problem with its fix."""
    host = this_host()
    # woa.toml.txt counts, so that loading it can say what Notepad has done.
    if recipe or any(name.lower() in (FILE_NAME, f"{FILE_NAME}.txt") for name in os.listdir()):
        project = RunRequest(recipe=recipe, source=source, jobs=jobs, pins=pins).project()
        name, findings = project.recipe.name, diagnose_recipe(project)
        all_well = f"Nothing stops {name} on this {host.name} machine."
    elif source or jobs or pins:
        raise UsageError(
            "conflicting-options",
            "--source, --jobs and --pins need a recipe",
            "Name one, or run this in a folder with a woa.toml. To list woa's own:\nwoa recipes",
        )
    else:
        name, findings = None, diagnose_machine(host)
        all_well = f"No errors on this {host.name} machine. 'woa doctor RECIPE' checks more."
    raise typer.Exit(report_findings(findings, as_json, all_well, host=host.name, recipe=name))
