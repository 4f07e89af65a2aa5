"""Text for a person at a terminal: labels have colour, and lines break between words."""

import re
import textwrap
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

_LABEL = re.compile(r" *(error|warning|fix|first error|log|continue with)( \[[\w-]+\])?: ")
_COLOURS = {"error": "bold red", "warning": "bold yellow", "fix": "bold green"}
_FIX_INDENT = " " * len("  fix: ")


@cache
def console(*, stderr: bool) -> "Console":
    """rich's console for a stream. It minds NO_COLOR, old Windows consoles and progress bars.

    Text stays clear of the bars only on their own console, so there is one way to ask for it.
    """
    from rich.console import Console

    return Console(stderr=stderr, soft_wrap=True, markup=False, highlight=False, emoji=False)


def show(text: str, stderr: bool) -> None:
    from rich.text import Text

    lines = []
    for line in wrapped(text, console(stderr=stderr).width):
        lines.append(Text(line))
        if label := _LABEL.match(line):
            lines[-1].stylize(_COLOURS.get(label[1], "bold"), 0, label.end() - 1)
    console(stderr=stderr).print(Text("\n").join(lines))


def wrapped(text: str, width: int) -> Iterator[str]:
    """The text's lines. Commands and a tool's own output stay whole, so that they can be copied."""
    for line in text.split("\n"):
        if len(line) <= width or _is_verbatim(line):
            yield line
            continue
        indent = " " * (len(line) - len(line.lstrip()) + 2)
        if line.startswith(("  fix: ", _FIX_INDENT)):
            indent = _FIX_INDENT
        yield from textwrap.wrap(
            line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
        )


def _is_verbatim(line: str) -> bool:
    if line.startswith(("  fix: ", _FIX_INDENT)):
        # In a fix, a sentence ends in a stop or a colon, and a command does not.
        return not line.endswith((".", ":", "?"))
    return bool(re.match(r" *(\d* ?\| |log: |continue with: |\$ )", line))
