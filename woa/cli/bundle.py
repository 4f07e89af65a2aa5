"""woa bundle create, woa bundle import."""

from pathlib import Path
from typing import Annotated

import typer

from woa.bundle.archive import Index
from woa.bundle.create import create_bundle
from woa.bundle.importing import import_bundle
from woa.cli import options, output
from woa.cli.progress import Console
from woa.pipeline.request import RunRequest
from woa.system.host import this_host
from woa.system.quoting import quote

commands = typer.Typer()


@commands.command()
def create(
    file: Annotated[Path, typer.Option(*options.OUT, metavar="FILE", help="The .7z to write.")],
    recipe: options.RecipeName = None,
    python_root: Annotated[
        Path | None,
        typer.Option("--python-root", metavar="DIR", help="A Windows CPython to build against."),
    ] = None,
    pins: options.Pins = None,
    require_pins: options.RequirePins = False,
    find_links: options.FindLinks = None,
    offline: options.Offline = False,
    as_json: options.Json = False,
) -> None:
    """Pack what the building machine needs into one file, and say what is not in it."""
    file = file.absolute()
    request = RunRequest(
        recipe=recipe,
        pins=pins,
        require_pins=require_pins,
        find_links=tuple(map(str, find_links or ())),
        offline=offline,
    )
    created = create_bundle(request.project(), file, python_root, Console())
    if as_json:
        output.print_json({**_fields(created.index), "bundle": file, "beside": created.beside})
        return
    size = output.format_size(file.stat().st_size)
    output.say(f"Wrote {file} ({size}) for {created.index.host}")
    if created.beside:
        names = " and ".join(path.name for path in created.beside)
        output.say(f"Copy {names} along with it, and run bootstrap.ps1 there.")
    _say_missing(created.index)


@commands.command("import")
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What 'woa bundle create' wrote.")],
    as_json: options.Json = False,
) -> None:
    """Verify a bundle, and take its contents into WOA_HOME."""
    host, console = this_host(), Console()
    index = import_bundle(file, host.home, console)
    if index.host != host.name:
        console.warn(f"the bundle was made for {index.host}, and this is {host.name}")
    if as_json:
        output.print_json(_fields(index))
        return
    output.say(f"Imported {len(index.files)} files into {host.home}")
    _say_missing(index)
    output.say_verbatim(f"Next: woa build {quote(index.recipe, host.shell)}")


def _fields(index: Index) -> dict[str, object]:
    return {
        "ok": True,
        "recipe": index.recipe,
        "host": index.host,
        "files": list(index.files),
        "missing": index.missing,
    }


def _say_missing(index: Index) -> None:
    if index.missing:
        output.say("Not in the bundle:" + "".join(f"\n  - {line}" for line in index.missing))
