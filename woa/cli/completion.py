"""woa completion, and the answers that its scripts ask for."""

from enum import StrEnum
from typing import Annotated, Any

import typer
import typer.completion

commands = typer.Typer()
VARIABLE = "_WOA_COMPLETE"
# typer keeps these two out of its main interface, where they would write to the user's profile.
_typer: Any = typer.completion


class CompletedShell(StrEnum):
    bash = "bash"
    zsh = "zsh"
    fish = "fish"
    powershell = "powershell"


@commands.command()
def completion(
    shell: Annotated[
        CompletedShell,
        typer.Argument(
            metavar="bash|zsh|fish|powershell", help="Your shell.", case_sensitive=False
        ),
    ],
) -> None:
    """Print the script that makes Tab complete woa's commands.

    \b
    Put one of these lines in your shell's profile:
      eval "$(woa completion bash)"
      eval "$(woa completion zsh)"
      woa completion fish | source
      woa completion powershell | Out-String | Invoke-Expression
    """
    print(_typer.get_completion_script(prog_name="woa", complete_var=VARIABLE, shell=shell.value))


def answer(root: Any, instruction: str) -> int:
    """Print the words that may follow those that the shell has put in the environment."""
    _typer.completion_init()
    return int(_typer.shell_complete(root, {}, "woa", VARIABLE, instruction))
