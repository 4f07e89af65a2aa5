"""The options that bootstrap, build and test share, and the request that they make."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from woa.cli import options
from woa.pipeline.request import RunRequest
from woa.recipes.names import STAGES, Profile
from woa.system.host import HOSTS

HostName = Annotated[
    str | None,
    typer.Option(
        "--host",
        metavar="HOST",
        help="Plan for another machine, such as windows-arm64.",
        autocompletion=options.starting_with(lambda: HOSTS),
    ),
]
Source = Annotated[
    str | None, typer.Option("--source", metavar="DIR", help="Use your own checkout.")
]
From = Annotated[
    str | None,
    typer.Option(
        "--from",
        metavar="STAGE",
        help="Redo this stage and those after it.",
        autocompletion=options.starting_with(lambda: STAGES),
    ),
]
ProfileName = Annotated[
    Profile | None,
    typer.Option(
        "--profile",
        case_sensitive=False,
        metavar="NAME",
        help="release, checked or debug. Default: checked for tests, else release.",
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs",
        "-j",
        callback=options.at_least_one,
        metavar="N",
        help="Compilers to run at once. Default: by cores and memory.",
    ),
]
DiskCache = Annotated[
    str | None, typer.Option("--disk-cache", metavar="DIR", help="Bazel's cache on disk.")
]
InstallVisualStudio = Annotated[
    bool,
    typer.Option(
        "--install-visual-studio",
        help="Run Visual Studio's installer if parts are missing. You accept its licence.",
    ),
]


@dataclass(frozen=True)
class Invocation:
    """A command as it was typed. `again` is the command that carries on if this one stops."""

    request: RunRequest
    as_json: bool
    again: list[str]


class WithBuildFlags(TyperCommand):
    """A command that leaves all after `--` to the build system, even if RECIPE is left out."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["own"], ctx.meta["rest"] = args[:end], args[end:]
        return super().parse_args(ctx, args[:end])

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- BUILD_FLAGS...]"]


def with_run_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the shared options. It gets them as its first argument, an Invocation."""
    shared = inspect.signature(_invocation).parameters
    _, *own = inspect.signature(command).parameters.values()

    @functools.wraps(command)
    def call(**given: Any) -> None:
        invocation = _invocation(**{name: given.pop(name) for name in shared})
        command(invocation, **given)

    context, recipe, *others = shared.values()
    parameters = [context, recipe, *own, *others]
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return call


def _invocation(
    context: typer.Context,
    recipe: options.RecipeName = None,
    profile: ProfileName = None,
    dry_run: options.DryRun = False,
    host: HostName = None,
    source: Source = None,
    first: From = None,
    jobs: Jobs = None,
    pins: options.Pins = None,
    require_pins: options.RequirePins = False,
    find_links: options.FindLinks = None,
    offline: options.Offline = False,
    disk_cache: DiskCache = None,
    remote_cache: options.RemoteCache = "",
    install_visual_studio: InstallVisualStudio = False,
    as_json: options.Json = False,
) -> Invocation:
    own, rest = context.meta["own"], context.meta["rest"]
    request = RunRequest(
        recipe=recipe,
        dry_run=dry_run,
        host=host,
        source=source,
        first_stage=first,
        jobs=jobs,
        pins=pins,
        require_pins=require_pins,
        find_links=tuple(map(str, find_links or ())),
        offline=offline,
        disk_cache=disk_cache,
        remote_cache=remote_cache,
        install_visual_studio=install_visual_studio,
        flags=tuple(rest[1:]),
        profile=profile,
        for_tests=context.info_name == "test",
    )
    again = ["woa", str(context.info_name), *_without_from(own), *rest]
    return Invocation(request, as_json, again)


def _without_from(words: list[str]) -> list[str]:
    """The words without --from, which would make the next run redo what this one has done."""
    kept = list(words)
    for index in reversed(range(len(words))):
        if words[index] == "--from":
            del kept[index : index + 2]
        elif words[index].startswith("--from="):
            del kept[index]
    return kept
