"""woa test."""

from pathlib import Path
from typing import Annotated

import typer

from woa.cli import options
from woa.cli import run_options as shared
from woa.cli.plan_text import print_plan
from woa.cli.progress import Console
from woa.cli.report_text import Outputs, conclude
from woa.cli.run_text import attempt
from woa.devices.choose import open_device
from woa.devices.device import Device
from woa.devices.local import Local
from woa.devices.program import RUNS_ON
from woa.errors import UsageError
from woa.pipeline.plan import make_plan
from woa.recipes.setup import Setup
from woa.reports.report import Report
from woa.testing import stage
from woa.testing.remote.choose import act_as_agent, run_elsewhere, setup_for_elsewhere
from woa.testing.remote.client import AGENT_OPTION
from woa.testing.remote.outcome import RunOutcome

commands = typer.Typer()


@commands.command(cls=shared.WithBazelFlags)
def test(
    context: typer.Context,
    recipe: options.RecipeName = None,
    device: Annotated[
        str | None, typer.Option(metavar="D", help="local, emulator or ssh://[USER@]HOST[:PORT].")
    ] = None,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the results as JUnit XML.")
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Known failures: fail only on others.")
    ] = None,
    write_baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Record this run's failures as known.")
    ] = None,
    failed: Annotated[
        bool, typer.Option("--failed", help="Run only what failed or did not run last time.")
    ] = False,
    smoke: Annotated[
        bool, typer.Option("--smoke", help="Instead, try the wheel in a clean venv.")
    ] = False,
    dry_run: shared.DryRun = False,
    host: shared.HostName = None,
    source: shared.Source = None,
    first: shared.From = None,
    jobs: shared.Jobs = None,
    pins: options.Pins = None,
    require_pins: options.RequirePins = False,
    find_links: options.FindLinks = None,
    offline: options.Offline = False,
    disk_cache: shared.DiskCache = None,
    remote_cache: shared.RemoteCache = "",
    install_visual_studio: shared.InstallVisualStudio = False,
    as_json: options.Json = False,
    agent: Annotated[str | None, typer.Option(AGENT_OPTION, hidden=True)] = None,
) -> None:
    """Build what is not built yet, then run the tests on a device and report."""
    if agent:
        act_as_agent(agent, context, lambda: _run_here(context, shared.setup_from(context)))
        return
    if smoke and (failed or baseline or write_baseline):
        raise UsageError(
            "conflicting-options",
            "--smoke has one result, so --failed and baselines do not apply to it",
        )
    outputs = Outputs.checked(junit, baseline, write_baseline)
    if elsewhere := setup_for_elsewhere(context):
        setup, ending = elsewhere, run_elsewhere(context, elsewhere)
    else:
        setup = shared.setup_from(context)
        ending = _run_here(context, setup, outputs)
    conclude(ending, setup, outputs, context)


def _run_here(context: typer.Context, setup: Setup, outputs: Outputs | None = None) -> RunOutcome:
    given = context.params
    make_plan(setup, "test")  # A host that cannot build needs to hear that, not about devices.
    trial = stage.Trial(_device(setup, given["device"]), given["smoke"])
    if outputs:
        trial.excused = outputs.excused
    if given["failed"]:
        trial.only = stage.left_to_pass(setup)
        if not trial.only:
            return RunOutcome({"recipe": setup.recipe.name, "device": trial.device.name}, Report())
    plan = make_plan(setup, "test", stage.plan(setup, trial))
    if given["dry_run"]:
        print_plan(plan, given["as_json"], given["first"])
        raise typer.Exit
    _, fields, failure = attempt(plan, context)
    told_by_report = failure and isinstance(failure.__cause__, stage.DidNotPass)
    fields["device"] = trial.device.name
    return RunOutcome(fields, trial.report, None if told_by_report else failure)


def _device(setup: Setup, name: str | None) -> Device:
    host, target = setup.host, setup.recipe.target
    if target.startswith("windows"):
        is_chosen = name or host.environ.get("WOA_DEVICE") or host.name != target
        name = name if is_chosen else "local"
        device = open_device(name, host, Console(), offline=setup.options.offline)
        runs = RUNS_ON.get(host.arch if device.name == "local" else device.name)
        if runs and setup.recipe.target_arch not in runs:
            raise UsageError(
                "wrong-machine",
                f"the {device.name} device cannot run programs for {target}",
                "Name a machine that can: --device ssh://USER@HOST.",
            )
        return device
    if host.name != target or (name or "local").lower() != "local":
        raise UsageError(
            "wrong-device",
            f"{setup.recipe.name} is for {target}, so its tests run only on such a machine itself",
            "Run this there, without --device.",
        )
    return Local(host)
