"""woa bootstrap, woa build."""

from typing import Annotated

import typer

from woa.builders.commands import build_folder
from woa.cli import options, output
from woa.cli import run_options as shared
from woa.cli.plan_text import print_plan
from woa.cli.run_text import run_plan
from woa.pipeline.plan import Goal, Plan, how_to_carry_on, make_plan
from woa.system.quoting import quote

commands = typer.Typer()


@commands.command(cls=shared.WithBazelFlags)
def bootstrap(
    context: typer.Context,
    recipe: options.RecipeName = None,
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
) -> None:
    """Fetch, patch and configure: everything before the long build."""
    _run("bootstrap", context)


@commands.command(cls=shared.WithBazelFlags)
def build(
    context: typer.Context,
    recipe: options.RecipeName = None,
    out: Annotated[
        str, typer.Option("-o", "--out", metavar="DIR", help="Where the wheel goes.")
    ] = "dist",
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
) -> None:
    """Bootstrap, then build on to the audited wheel. Run it again to resume."""
    _run("build", context)


def _run(goal: Goal, context: typer.Context) -> None:
    plan = make_plan(shared.setup_from(context), goal)
    if context.params["dry_run"]:
        print_plan(plan, context.params["as_json"], context.params["first"])
        return
    outcome, fields = run_plan(plan, context)
    wheel = outcome.facts.get("delivered")
    if context.params["as_json"]:
        made = {"wheel": wheel, "manifest": outcome.manifest, "left": plan.left}
        output.print_json({"ok": True, **fields, **made})
    else:
        output.say(f"Built {wheel}" if wheel else _closing_words(plan))


def _closing_words(plan: Plan) -> str:
    setup = plan.setup
    if plan.left:
        done = f"This machine's part is done. Left for another: {', '.join(plan.left)}, the build."
        return f"{done}\n{how_to_carry_on(setup)}"
    if plan.goal == "bootstrap":
        words = [setup.reference]
        words += ["--source", str(setup.options.source)] if setup.options.source else []
        return "Ready. Next: woa build " + " ".join(quote(word, setup.host.shell) for word in words)
    results = build_folder(setup) if setup.recipe.build.commands else setup.tree / "bazel-bin"
    return f"Built. The results are in {results}"
