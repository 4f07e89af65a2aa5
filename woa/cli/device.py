"""woa device."""

import typer

from woa.cli import options, output
from woa.cli.progress import Console
from woa.devices.choose import open_device
from woa.system.host import this_host

commands = typer.Typer()


@commands.command()
def clean(
    device: options.Device = None, offline: options.Offline = False, as_json: options.Json = False
) -> None:
    """Remove from an SSH device all that woa has sent there.

    A run that is still going on there loses its files.
    """
    chosen = open_device(device, this_host(), Console(), offline=offline)
    name, removed = chosen.name, chosen.clean()
    if as_json:
        output.print_json({"ok": True, "device": name, "removed": removed})
    else:
        output.say(f"Removed {removed:,} cached files and folders from {name}")
