"""woa toolchain list, install, path and remove."""

from pathlib import Path
from typing import Annotated

import typer

from woa.cli import options
from woa.cli.output import print_json, print_table, say, say_verbatim
from woa.cli.progress import Console
from woa.errors import UsageError, WoaError
from woa.formats.toml import nearest
from woa.store.locations import shown
from woa.store.pins import PLATFORMS, Pin, Pins, load_pins
from woa.store.store import Installed, Store
from woa.system.home import this_home
from woa.system.host import this_host
from woa.system.quoting import join

commands = typer.Typer()

Name = Annotated[
    str, typer.Argument(metavar="NAME[@VERSION]", help="A tool from 'woa toolchain list'.")
]
Platform = Annotated[
    str | None,
    typer.Option(
        "--platform", metavar="P", help="The machine that a tool is for, such as windows-arm64."
    ),
]


@commands.command("list")
def list_tools(
    pins: options.Pins = None, platform: Platform = None, as_json: options.Json = False
) -> None:
    """Show every pin, and which are installed."""
    wanted = PLATFORMS if platform is None else (_checked(platform), "any")
    chosen = [pin for pin in _load(pins) if pin.platform in wanted]
    chosen.sort(key=lambda pin: (pin.name, pin.platform))
    store = Store(this_home())
    tools = [(pin, store.installed(pin)) for pin in chosen]
    if as_json:
        print_json({"ok": True, "tools": [_describe(pin, tool) for pin, tool in tools]})
        return
    rows = [
        (
            pin.name,
            pin.version,
            pin.platform,
            pin.sha256[:12] if pin.sha256 else "unpinned",
            tool.root if tool else "no",
        )
        for pin, tool in tools
    ]
    print_table(("NAME", "VERSION", "PLATFORM", "SHA256", "INSTALLED"), rows)


@commands.command()
def install(
    names: Annotated[
        list[str],
        typer.Argument(metavar="NAME[@VERSION]...", help="Tools from 'woa toolchain list'."),
    ],
    pins: options.Pins = None,
    platform: Platform = None,
    require_pins: options.RequirePins = False,
    offline: options.Offline = False,
    as_json: options.Json = False,
) -> None:
    """Download, verify and unpack tools."""
    known, console = _load(pins), Console()
    chosen = dict.fromkeys(_choose(known, name, platform) for name in names)
    store = Store(this_home(), offline=offline, require_pins=require_pins, reporter=console)
    tools = store.install(list(chosen))
    if as_json:
        described = [_describe(tool.pin, tool) for tool in tools]
        print_json({"ok": True, "tools": described, "warnings": console.warnings})
        return
    for tool in tools:
        say_verbatim(f"{tool.pin}: {tool.root}")


@commands.command()
def path(
    name: Name, pins: options.Pins = None, platform: Platform = None, as_json: options.Json = False
) -> None:
    """Print an installed tool's folder."""
    pin = _choose(_load(pins), name, platform)
    tool = Store(this_home()).installed(pin)
    if tool is None:
        words = ["woa", "toolchain", "install", name]
        if pins:
            words += ["--pins", str(pins)]
        if platform:
            words += ["--platform", platform]
        raise WoaError("not-installed", f"{pin} is not installed", join(words, this_host().shell))
    if as_json:
        print_json({"ok": True, **_describe(pin, tool)})
    else:
        say_verbatim(str(tool.root))


@commands.command()
def remove(
    name: Name, pins: options.Pins = None, platform: Platform = None, as_json: options.Json = False
) -> None:
    """Delete a tool and its download."""
    pin = _choose(_load(pins), name, platform)
    removed = Store(this_home(), reporter=Console()).remove(pin)
    if as_json:
        print_json({"ok": True, **_describe(pin, None), "removed": removed})
    else:
        say(f"Removed {pin}" if removed else f"{pin} is not installed")


def _load(file: Path | None) -> Pins:
    return load_pins(file) if file else load_pins()


def _checked(platform: str) -> str:
    if platform.lower() not in PLATFORMS:
        raise UsageError(
            "unknown-platform", f"unknown platform {platform!r}", nearest(platform, PLATFORMS)
        )
    return platform.lower()


def _choose(pins: Pins, wanted: str, platform: str | None) -> Pin:
    name, _, text = wanted.partition("@")
    version = text or None
    if platform is not None:
        return pins.find(name, _checked(platform), version)
    here = this_host().name
    # Windows on Arm runs x64 programs, and MSYS2 has no others.
    emulated = pins.get(name, "windows-x64", version) if here == "windows-arm64" else None
    return pins.get(name, here, version) or emulated or pins.find(name, here, version)


def _describe(pin: Pin, tool: Installed | None) -> dict[str, object]:
    return {
        "name": pin.name,
        "version": pin.version,
        "platform": pin.platform,
        "file": pin.file_name,
        "urls": [shown(url) for url in pin.urls],
        "pinned": pin.sha256 is not None,
        "sha256": tool.sha256 if tool else pin.sha256,
        "installed": tool is not None,
        "path": tool.root if tool else None,
    }
