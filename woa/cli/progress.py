"""Progress on standard error: live bars on a terminal, an occasional line anywhere else."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from woa.cli import output
from woa.cli.output import format_duration, format_size, tell
from woa.system.progress import Reporter, Task, Unit
from woa.system.redact import redact

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BETWEEN_LINES = 10


class _ShownTask(Task):
    def __init__(self, title: str, total: int | None, unit: Unit) -> None:
        self.title = redact(title)
        self.done = 0
        self.total = total
        self.on_change: Callable[[], None] = lambda: None
        self._format = format_size if unit == "bytes" else "{:,}".format
        self._detail = ""
        self._start = time.monotonic()

    def update(
        self, done: int | None = None, total: int | None = None, detail: str | None = None
    ) -> None:
        self.done = self.done if done is None else done
        self.total = self.total if total is None else total
        self._detail = self._detail if detail is None else detail
        self.on_change()

    def __str__(self) -> str:
        count = ""
        if self.total:
            count = f"{self._format(self.done)} of {self._format(self.total)}"
        elif self.done:
            count = f"{self._format(self.done)} so far"
        parts = (
            count,
            format_duration(time.monotonic() - self._start),
            redact(self._detail),
        )
        return ", ".join(filter(None, parts))


class Console(Reporter):
    """The reporter on standard error. It keeps its warnings, for a command's JSON."""

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self._bars: Progress | None = None
        self._lock = threading.Lock()

    def note(self, text: str) -> None:
        if output.volume != "quiet":
            tell(text)

    def warn(self, text: str) -> None:
        self.warnings.append(text)
        tell(f"warning: {text}")

    def confirm(self, question: str) -> bool:
        if not (sys.stdin and sys.stdin.isatty()):
            return False
        tell(f"{question} [y/N]")
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    @contextmanager
    def task(self, title: str, total: int | None = None, unit: Unit = "items") -> Iterator[Task]:
        task = _ShownTask(title, total, unit)
        if output.volume == "quiet":
            yield task
            return
        has_bars = sys.stderr.isatty() and output.volume == "normal"
        with self._bar(task) if has_bars else _lines(task):
            yield task

    @contextmanager
    def _bar(self, task: _ShownTask) -> Iterator[None]:
        with self._lock:
            bars = self._bars = self._bars or _start_bars()
            row = bars.add_task(task.title, total=task.total, state=task)
        task.on_change = lambda: bars.update(row, completed=task.done, total=task.total)
        try:
            yield
        finally:
            task.on_change = lambda: None
            with self._lock:
                bars.remove_task(row)
                if not bars.tasks:
                    bars.stop()
                    self._bars = None


@contextmanager
def _lines(task: _ShownTask) -> Iterator[None]:
    ended = threading.Event()

    def repeat() -> None:
        pause = 2
        while not ended.wait(pause):
            tell(f"  {task.title}: {task}")
            pause = _SECONDS_BETWEEN_LINES

    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def _start_bars() -> "Progress":
    from rich.progress import BarColumn, Progress, TextColumn
    from rich.table import Column

    from woa.cli.terminal import console

    # An ellipsis is not in every code page.
    cut: dict[str, Any] = {"no_wrap": True, "overflow": "crop"}
    bars = Progress(
        TextColumn("  {task.description}", markup=False, table_column=Column(**cut, max_width=36)),
        BarColumn(bar_width=10),
        TextColumn("{task.fields[state]}", markup=False, table_column=Column(**cut, ratio=1)),
        console=console(stderr=True),
        expand=True,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    bars.start()
    return bars
