"""The options of the commands that run a recipe, and the Setup that they describe."""

import os
from pathlib import Path, PurePath
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from woa.errors import UsageError
from woa.recipes.setup import Options, Setup
from woa.system.host import Host, named_host, this_host

DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the plan and touch nothing.")]
HostName = Annotated[
    str | None,
    typer.Option("--host", metavar="HOST", help="Plan for another machine, such as windows-arm64."),
]
Source = Annotated[
    str | None, typer.Option("--source", metavar="DIR", help="Use your own checkout.")
]
From = Annotated[
    str | None, typer.Option("--from", metavar="STAGE", help="Redo this stage and those after it.")
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, metavar="N", help="Default: by cores and memory."),
]
DiskCache = Annotated[
    str | None, typer.Option("--disk-cache", metavar="DIR", help="Bazel's cache on disk.")
]
RemoteCache = Annotated[
    str, typer.Option("--remote-cache", metavar="URL", help="A Bazel cache that a team shares.")
]
InstallVisualStudio = Annotated[
    bool,
    typer.Option(
        "--install-visual-studio",
        help="Run Visual Studio's installer if parts are missing. You accept its licence.",
    ),
]


class WithBazelFlags(TyperCommand):
    """Everything after `--` is Bazel's, even where RECIPE is left out."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta["arguments"] = list(args)
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["bazel_flags"] = tuple(args[end + 1 :])
        return super().parse_args(ctx, args[:end])

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- BAZEL_FLAGS...]"]


def setup_from(context: typer.Context) -> Setup:
    """Reads the command's parameters by name; one that it lacks takes its default."""
    given = context.params
    host = named_host(given["host"]) if given.get("host") else this_host()
    if not host.live and not given.get("dry_run", True):
        raise UsageError(
            "other-host", f"this machine is not {host.name}", "Add --dry-run to see that plan."
        )

    def place(name: str) -> PurePath | None:
        return _path_on(host, given[name]) if given.get(name) else None

    options = Options(
        source=place("source"),
        out=place("out"),
        jobs=given.get("jobs"),
        pins=Path(given["pins"]) if given.get("pins") else None,
        require_pins=given.get("require_pins", False),
        find_links=tuple(_path_on(host, path) for path in given.get("find_links") or ()),
        offline=given.get("offline", False),
        flags=context.meta.get("bazel_flags", ()),
        disk_cache=place("disk_cache"),
        remote_cache=given.get("remote_cache", ""),
        install_visual_studio=given.get("install_visual_studio", False),
    )
    if host.live and "dry_run" in given:
        _require_folders(options)
    return Setup.load(given["recipe"], host, options)


def _path_on(host: Host, text: str | Path) -> PurePath:
    return Path(os.path.abspath(os.path.expanduser(text))) if host.live else host.path(str(text))


def _require_folders(options: Options) -> None:
    named = [("--source", options.source), *(("--find-links", path) for path in options.find_links)]
    for option, folder in named:
        if folder and not os.path.isdir(folder):
            raise UsageError(
                "not-a-folder", f"{option}: {folder} is not a folder", "Check the path."
            )
    if options.out and os.path.isfile(options.out):
        raise UsageError("not-a-folder", f"-o: {options.out} is a file", "Name a folder.")
