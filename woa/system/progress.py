"""How work tells the user about itself without printing."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

Unit = Literal["bytes", "items"]


class Task:
    """One piece of work in progress."""

    def update(
        self, done: int | None = None, total: int | None = None, detail: str | None = None
    ) -> None:
        """Set whichever values are given."""


class Reporter:
    """A listener that says nothing. The command line's subclass draws, from any thread."""

    def note(self, text: str) -> None:
        """Something that the user should know."""

    def warn(self, text: str) -> None:
        """Something that is wrong but does not stop the work."""

    def confirm(self, question: str) -> bool:
        """Ask for consent. Where nobody can answer, the answer is no."""
        return False

    @contextmanager
    def task(self, title: str, total: int | None = None, unit: Unit = "items") -> Iterator[Task]:
        yield Task()


SILENT = Reporter()
