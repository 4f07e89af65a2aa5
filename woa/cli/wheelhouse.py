"""woa wheelhouse."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from woa.cli import options, output
from woa.cli.progress import Console
from woa.errors import WoaError

if TYPE_CHECKING:
    from woa.wheelhouse.model import WheelhouseResult

commands = typer.Typer()

Library = Annotated[
    list[Path] | None,
    typer.Option("--library", metavar="DIR", help="C libraries that 'woa build -o DIR' installed."),
]
ConfigSettings = Annotated[
    list[str] | None,
    typer.Option("-C", "--config-settings", metavar="KEY=VALUE", help="For the build backend."),
]
Patches = Annotated[
    Path | None,
    typer.Option("--patches", metavar="DIR", help="Your patches and settings, in DIR/PACKAGE."),
]


@commands.command()
def wheelhouse(
    requirements: Annotated[
        list[str],
        typer.Argument(metavar="REQUIREMENT_OR_WHEEL...", help="Such as 'numpy<2', or a wheel."),
    ],
    out: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The folder to fill.")],
    python: Annotated[
        str, typer.Option("--python", metavar="VERSION", help="The device's Python; 3.10 if unset.")
    ] = "",
    python_root: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A Windows CPython of that version, not the pinned one."),
    ] = None,
    platform: Annotated[
        str, typer.Option(metavar="TAG", help="win_arm64 or win_amd64.")
    ] = "win_arm64",
    check: Annotated[bool, typer.Option("--check", help="Only report what is missing.")] = False,
    no_binary: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Build this package even if it has a wheel."),
    ] = None,
    library: Library = None,
    config_settings: ConfigSettings = None,
    patches: Patches = None,
    find_links: options.FindLinks = None,
    offline: options.Offline = False,
    pins: options.Pins = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Compilers that Ninja runs at once.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Fill a folder with the wheels that a device needs, building those that nobody publishes."""
    from woa.store.pins import load_pins
    from woa.store.store import Store
    from woa.system.host import this_host
    from woa.wheelhouse.fill import fill_wheelhouse
    from woa.wheelhouse.model import BuildOptions, WheelhouseRequest, parse_config_settings

    request = WheelhouseRequest(
        requirements=requirements,
        python=python,
        out=out,
        platform=platform,
        python_root=python_root,
        find_links=find_links or (),
        offline=offline,
        check=check,
        from_source=no_binary or (),
        jobs=jobs,
        build=BuildOptions(
            config_settings=parse_config_settings(config_settings or ()),
            libraries=library or (),
            patches=patches,
        ),
    )
    host, console = this_host(), Console()
    store = Store(host.home, offline=offline, reporter=console)
    outcome = fill_wheelhouse(request, host, store, load_pins(*filter(None, [pins])), console)
    if as_json:
        lists = {name: getattr(outcome, name) for name in ("wheels", "missing", "failures")}
        output.print_json({"ok": outcome.ok, **lists, "warnings": console.warnings})
    else:
        _show(outcome, out)
    raise typer.Exit(0 if outcome.ok else 1)


def _show(outcome: "WheelhouseResult", out: Path) -> None:
    rows: list[tuple[str, str, str, tuple[str, ...]]] = [
        (wheel.package, wheel.version, wheel.origin, wheel.required_by) for wheel in outcome.wheels
    ]
    rows += [
        (gap.package, gap.version, f"missing: to {gap.action}", gap.required_by)
        for gap in outcome.missing
    ]
    rows += [(bad.package, bad.version, "FAILED", bad.required_by) for bad in outcome.failures]
    if rows:
        table = [(*row[:3], ", ".join(row[3]) or "you") for row in sorted(rows)]
        output.print_table(("package", "version", "wheel", "required by"), table)
    for failure in outcome.failures:
        output.failed(WoaError("no-wheel", str(failure), failure.fix))
    output.say(f"{out} has {len(outcome.wheels)} of {len(rows)} wheels.")
