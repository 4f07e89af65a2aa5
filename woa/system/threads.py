"""Work in threads that Ctrl-C does not wait for, as a thread may be stuck on a socket."""

import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Generic, TypeVar

from woa.system.progress import Reporter, Task, Unit

T = TypeVar("T")
# On Windows a longer wait does not see Ctrl-C.
_SLICE = 0.2


class Batch(Generic[T]):
    """Functions that run in threads, `at_once` at a time. `close` drops those not yet started."""

    def __init__(self, work: Sequence[Callable[[], T]], at_once: int = 1) -> None:
        self._left = len(work)
        self._waiting = iter(list(enumerate(work)))
        self._ended: queue.Queue[tuple[int, T | BaseException]] = queue.Queue()
        for _ in range(min(at_once, len(work))):
            threading.Thread(target=self._work, daemon=True).start()

    def outcomes(self, seconds: float = float("inf")) -> Iterator[tuple[int, T | BaseException]]:
        """Each function's index with its result or its error, as it ends within `seconds`."""
        deadline = time.monotonic() + seconds
        while self._left > 0 and (remaining := deadline - time.monotonic()) > 0:
            with suppress(queue.Empty):
                outcome = self._ended.get(timeout=min(remaining, _SLICE))
                self._left -= 1
                yield outcome

    def close(self) -> None:
        self._left -= len(list(self._waiting))

    def _work(self) -> None:
        for index, function in self._waiting:
            try:
                self._ended.put((index, function()))
            except BaseException as error:
                self._ended.put((index, error))


def result_of(outcome: T | BaseException) -> T:
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome


def in_parallel(work: Sequence[Callable[[], T]], at_once: int, task: Task | None = None) -> list[T]:
    """The results, in order. An error is raised once the functions that have started have ended."""
    outcomes = {}
    with closing(Batch(work, at_once)) as batch:
        for index, outcome in batch.outcomes():
            outcomes[index] = outcome
            if isinstance(outcome, BaseException):
                batch.close()
            if task:
                task.update(len(outcomes), len(work))
    return [result_of(outcomes[index]) for index in sorted(outcomes)]


class ThreadReporter(Reporter):
    """A reporter for threads. `close` takes down their progress bars, which hide the cursor."""

    def __init__(self, reporter: Reporter, prefix: str = "") -> None:
        self._reporter = reporter
        self._prefix = prefix
        self._shown: list[ExitStack] = []
        self._lock = threading.Lock()

    def note(self, text: str) -> None:
        self._reporter.note(text)

    def warn(self, text: str) -> None:
        self._reporter.warn(text)

    @contextmanager
    def task(self, title: str, total: int | None = None, unit: Unit = "items") -> Iterator[Task]:
        shown = ExitStack()
        with self._lock:
            task = shown.enter_context(self._reporter.task(self._prefix + title, total, unit))
            self._shown.append(shown)
        try:
            yield task
        finally:
            with self._lock:
                shown.close()

    def close(self) -> None:
        with self._lock:
            self._reporter = Reporter()
            for shown in self._shown:
                shown.close()
