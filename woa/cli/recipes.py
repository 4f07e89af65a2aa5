"""woa recipes."""

from typing import Annotated

import typer

from woa.cli import options, output
from woa.recipes.load import BUILT_IN, built_in_names, load_recipe
from woa.system.host import HOSTS

commands = typer.Typer()


@commands.command()
def recipes(
    schema: Annotated[
        bool, typer.Option("--schema", help="Print the JSON schema of woa.toml, for editors.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """List the built-in recipes, their hosts, and how far each is verified."""
    if schema:
        output.say_verbatim((BUILT_IN / "woa.schema.json").read_text("utf-8").rstrip())
        return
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
