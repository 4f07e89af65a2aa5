"""woa device."""

import typer

from woa.cli import options, output
from woa.cli.progress import Console
from woa.devices.cleaning import clean_device

commands = typer.Typer()


@commands.command()
def clean(
    device: options.Device = None, offline: options.Offline = False, as_json: options.Json = False
) -> None:
    """Remove from an SSH device all that woa has sent there.

    A run that is still going on there loses its files.
    """
    name, removed = clean_device(device, Console(), offline)
    if as_json:
        output.print_json({"ok": True, "device": name, "removed": removed})
    else:
        output.say(f"Removed {removed:,} cached files and folders from {name}")
