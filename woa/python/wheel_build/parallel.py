"""Does the same work for several versions side by side, each with a line of progress."""

import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from woa.system.progress import Reporter, Task, Unit

T = TypeVar("T")


def in_parallel(
    work: Mapping[str, Callable[[Reporter], T]], at_once: int, reporter: Reporter
) -> list[T]:
    """The results, in order. `work` is keyed by title. Ctrl-C does not wait for the threads."""
    slots = threading.Semaphore(at_once)
    futures: list[Future[T]] = []

    def do(job: Callable[[Reporter], T], line: _ProgressLine, future: "Future[T]") -> None:
        with slots:
            try:
                future.set_result(job(line))
            except BaseException as error:
                future.set_exception(error)

    with ExitStack() as lines:
        shown = {}
        for number, (name, job) in enumerate(work.items(), 1):
            title = f"{name} ({number} of {len(work)})" if len(work) > 1 else name
            futures.append(Future())
            shown[futures[-1]] = lines.enter_context(ExitStack())
            line = _ProgressLine(reporter, shown[futures[-1]].enter_context(reporter.task(title)))
            threading.Thread(target=do, args=(job, line, futures[-1]), daemon=True).start()
        while shown:
            # An endless wait on Windows does not see Ctrl-C.
            for future in wait(shown, 0.2, "FIRST_COMPLETED").done:
                shown.pop(future).close()
    return [future.result() for future in futures]


class _ProgressLine(Reporter):
    """Shows a thread's tasks as details of one that the main thread can take down."""

    def __init__(self, reporter: Reporter, line: Task) -> None:
        self._reporter = reporter
        self._line = line
        line.update(detail="waiting")

    def note(self, text: str) -> None:
        self._reporter.note(text)

    def warn(self, text: str) -> None:
        self._reporter.warn(text)

    @contextmanager
    def task(self, title: str, total: int | None = None, unit: Unit = "items") -> Iterator[Task]:
        self._line.update(done=0, total=0, detail=title)
        yield self._line if unit == "items" else Task()
