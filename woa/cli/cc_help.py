"""The help of woa cc and woa c++. The commands themselves are in cc.py, which needs no typer."""

from typing import Annotated

import typer

commands = typer.Typer()
_DETAILS = """

woa's options come first. All other arguments go to clang: 'woa cc -help' lists those. The first
use downloads the compiler and builds its runtime.
"""


@commands.command("cc", help=f"Compile and link C for ARM64 Windows.{_DETAILS}")
@commands.command("c++", help=f"Compile and link C++ for ARM64 Windows.{_DETAILS}")
def _options(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="CLANG_ARGS...", help="Files and options, as for clang."),
    ] = None,
    flavour: Annotated[
        str | None,
        typer.Option(metavar="F", help="mingw, which needs no SDK, or clang-cl, which does."),
    ] = None,
    sdk: Annotated[
        str | None, typer.Option(metavar="DIR", help="A Windows SDK and VC tree, for clang-cl.")
    ] = None,
) -> None:
    """Only declares them."""
