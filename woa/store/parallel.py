"""Downloads side by side, in threads that Ctrl-C need not wait for."""

import queue
import threading
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

from woa.store.archives import Archive, Archives
from woa.store.pins import Pin
from woa.system.progress import Reporter, Task, Unit

_AT_ONCE = 6


def download_all(
    archives: Archives, pins: list[Pin]
) -> Generator[tuple[Pin, Archive | BaseException | None], None, None]:
    """Give each download's outcome as it comes. Closing this stops the rest.

    Only the caller's thread hears Ctrl-C, so whatever starts a program is left to it:
    unpacking, and getting a pin through pip, which comes with no outcome.
    """
    outcomes: queue.Queue[tuple[Pin, Archive | BaseException]] = queue.Queue()
    slots, stop = threading.Semaphore(_AT_ONCE), threading.Event()
    reporter = _Revocable(archives.reporter)

    def download(pin: Pin) -> None:
        with slots:
            try:
                if not stop.is_set():
                    outcomes.put((pin, replace(archives, reporter=reporter).get(pin, stop)))
            except BaseException as error:
                outcomes.put((pin, error))

    direct = [pin for pin in pins if not pin.pip]
    try:
        for pin in direct:
            threading.Thread(target=download, args=[pin], daemon=True).start()
        yield from ((pin, None) for pin in pins if pin.pip)
        left = len(direct)
        while left:
            # An endless wait on Windows does not see Ctrl-C.
            with suppress(queue.Empty):
                yield outcomes.get(timeout=0.2)
                left -= 1
    finally:
        stop.set()
        reporter.revoke()


class _Revocable(Reporter):
    """A thread that is stuck on a socket cannot take down its bar, which hides the cursor."""

    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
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
            task = shown.enter_context(self._reporter.task(title, total, unit))
            self._shown.append(shown)
        try:
            yield task
        finally:
            with self._lock:
                shown.close()

    def revoke(self) -> None:
        with self._lock:
            self._reporter = Reporter()
            for shown in self._shown:
                shown.close()
