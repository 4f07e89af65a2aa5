"""Who, if anyone, is told each command that woa runs and each line that it prints."""

from collections.abc import Callable

listener: Callable[[str], None] | None = None


def echo(text: str) -> None:
    if listener:
        listener(text)
