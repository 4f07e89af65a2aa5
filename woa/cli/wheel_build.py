"""woa wheel build."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from woa.cli import options, output
from woa.cli.progress import Console
from woa.cli.wheelhouse import ConfigSettings, Library, Patches
from woa.errors import fix_lines

if TYPE_CHECKING:
    from woa.engine.runner import Stages
    from woa.python.wheel_build.model import VersionResult

commands = typer.Typer()

_RESULTS = {"skipped": "built, not tested", "not-run": "tests did not run"}


@commands.command()
def build(
    source: Annotated[
        Path, typer.Argument(metavar="[PATH]", help="A project's folder, or its sdist.")
    ] = Path(),
    out: Annotated[
        Path,
        typer.Option(
            *options.OUT,
            metavar="DIR",
            envvar="CIBW_OUTPUT_DIR",
            show_envvar=False,
            help="Where the wheels go.",
        ),
    ] = Path("dist"),
    versions: Annotated[
        list[str] | None,
        typer.Option("--python", metavar="VERSION", help="Such as 3.13 or 3.14t. Repeat for more."),
    ] = None,
    roots: Annotated[
        list[Path] | None,
        typer.Option("--python-root", metavar="DIR", help="A Windows CPython, not a pinned one."),
    ] = None,
    test_command: Annotated[
        str | None, typer.Option(metavar="CMD", help="Such as 'pytest {project}/tests'.")
    ] = None,
    test_requires: Annotated[
        list[str] | None, typer.Option(metavar="REQ", help="A package that the tests need.")
    ] = None,
    test_timeout: Annotated[
        float, typer.Option(metavar="S", help="Stop one version's tests after S seconds.")
    ] = 3600,
    no_test: Annotated[bool, typer.Option("--no-test", help="Only build and audit.")] = False,
    device: options.Device = None,
    libraries: Library = None,
    config_settings: ConfigSettings = None,
    patches: Patches = None,
    find_links: options.FindLinks = None,
    jobs: Annotated[
        int | None, typer.Option(callback=options.at_least_one, metavar="N", help="Cores to use.")
    ] = None,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the results as JUnit XML.")
    ] = None,
    pins: options.Pins = None,
    require_pins: options.RequirePins = False,
    offline: options.Offline = False,
    remote_cache: options.RemoteCache = "",
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
) -> None:
    """Build a project's win_arm64 wheels, and run its tests against them on a device."""
    from woa.python.resolve.pip_settings import PipSettings
    from woa.system.threads import Batch, result_of

    # pip takes as long to answer as the rest of woa takes to load.
    asking_pip = Batch([PipSettings.read])
    from woa.python.model import BuildOptions, parse_config_settings
    from woa.python.wheel_build.build import build_wheels, describe_builds
    from woa.python.wheel_build.model import WheelBuildRequest

    settings = parse_config_settings(config_settings or ())
    request = WheelBuildRequest(
        source=source,
        out=out,
        versions=versions or (),
        roots=roots or (),
        build=BuildOptions(config_settings=settings, libraries=libraries or (), patches=patches),
        test=not no_test,
        test_command=test_command,
        test_requires=test_requires or (),
        test_timeout=test_timeout,
        device=device,
        find_links=find_links or (),
        jobs=jobs,
        junit=junit,
        pins=pins,
        require_pins=require_pins,
        offline=offline,
        remote_cache=remote_cache,
    )
    console = Console()
    ((_, answer),) = asking_pip.outcomes()
    if dry_run:
        _show_plans(describe_builds(request, result_of(answer), console), console.warnings, as_json)
        return
    results = build_wheels(request, result_of(answer), console)
    ok = not any(result.problem for result in results)
    if as_json:
        output.print_json({"ok": ok, "results": results, "warnings": console.warnings})
    else:
        _show(results, out)
    raise typer.Exit(0 if ok else 1)


def _show_plans(plans: dict[str, "Stages"], warnings: list[str], as_json: bool) -> None:
    from woa.cli.plan_text import print_stages, stage_fields
    from woa.system.host import this_host

    if as_json:
        versions = [{"python": name, "stages": stage_fields(it)} for name, it in plans.items()]
        output.print_json({"ok": True, "versions": versions, "warnings": warnings})
        return
    output.say(f"Plan of 'woa wheel build' for Python {', '.join(plans)}")
    output.say("A real run skips a build whose inputs are as they were.")
    for name, stages in plans.items():
        print_stages(stages, this_host().shell, f"Python {name}: ")


def _show(results: list["VersionResult"], out: Path) -> None:
    for result in results:
        if result.problem:
            lines = [f"Python {result.python} [{result.problem.id}]: {result.problem.message}"]
            lines += [f"  | {line}" for line in result.excerpt]
            lines += [f"  log: {result.log}"] if result.log else []
            output.say("\n".join(lines) + fix_lines(result.problem.fix) + "\n")
    output.print_table(("PYTHON", "RESULT", "WHEEL", "TESTS"), [_row(it, out) for it in results])


def _row(result: "VersionResult", out: Path) -> tuple[str, str, str, str]:
    outcome = _RESULTS.get(result.status, result.status.replace("-", " "))
    if result.problem and result.problem.id == "crashed":
        outcome = "crashed"
    wheel = "held back" if result.wheel else "none"
    if result.path:
        wheel = str(out / result.path.name)
    return result.python, outcome, wheel, result.summary
