"""Options that several commands share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated

import typer

OUT = ("-o", "--out", "--output")
_DEVICES = ("local", "emulator", "ssh://")


def starting_with(words: Callable[[], Iterable[str]]) -> Callable[[str], list[str]]:
    """What Tab offers for a value."""

    def offers(incomplete: str) -> list[str]:
        return [word for word in words() if word.startswith(incomplete)]

    return offers


def at_least_one(count: int | None) -> int | None:
    """Checks --jobs. typer's own range would stand in help and errors as x>=1."""
    if count is not None and count < 1:
        raise typer.BadParameter(f"{count} is less than 1.")
    return count


def _recipe_names() -> Iterable[str]:
    from woa.recipes.load import built_in_names

    return built_in_names()


Device = Annotated[
    str | None,
    typer.Option(
        "--device",
        metavar="D",
        help="local, emulator or ssh://[USER@]HOST[:PORT].",
        autocompletion=starting_with(lambda: _DEVICES),
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the plan and touch nothing.")]
RemoteCache = Annotated[
    str,
    typer.Option(
        "--remote-cache", metavar="URL", help="A cache that a team shares: Bazel's and ccache's."
    ),
]
Offline = Annotated[bool, typer.Option("--offline", help="Download nothing.")]
Pins = Annotated[
    Path | None, typer.Option("--pins", metavar="FILE", help="Pins that override woa's own.")
]
RequirePins = Annotated[
    bool, typer.Option("--require-pins", help="Refuse a tool that has no hash.")
]
FindLinks = Annotated[
    list[Path] | None,
    typer.Option("--find-links", metavar="DIR", help="A folder of wheels to look in first."),
]
RecipeName = Annotated[
    str | None,
    typer.Argument(
        metavar="[RECIPE]",
        help="A built-in name, a TOML file, or a folder with woa.toml.",
        autocompletion=starting_with(_recipe_names),
    ),
]
