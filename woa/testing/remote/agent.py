"""The device's side of a run that another machine has asked for. See client.py for the other.

A worker does the run, apart from any connection, and holds a lock for as long as it lives. Its
progress goes to a file, which each connection in turn reads on from where the last one stopped.
"""

import _thread
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from woa.errors import Interrupted, WoaError, from_os_error
from woa.pipeline.run import StageReporter
from woa.system.files import locked, remove
from woa.system.host import Host, this_host
from woa.system.process import Command, start_detached
from woa.testing.local import LocalRun
from woa.testing.outcome import RunOutcome
from woa.testing.remote.packing import FILE_NAME, pack
from woa.testing.remote.protocol import AgentCall, options_for_device
from woa.testing.request import TestRequest

_SECONDS_BETWEEN_LOOKS = 0.3
_SECONDS_TO_START = 120


def serve(call: AgentCall, request: TestRequest, reporter: StageReporter) -> Iterator[str]:
    """Act on a client's call. Yields the lines to answer with, which no code page can spoil."""
    agent = Agent(this_host(), call.run)
    if call.action == "work":
        agent.work(lambda: _run_here(request, reporter))
        return
    if call.action == "forget":
        agent.forget()
        return
    if call.action == "stop":
        agent.stop()
    if call.action == "start":
        worker = ["test", AgentCall("work", call.run).option, request.run.recipe or "."]
        if not agent.start([*worker, *options_for_device(request)]):
            yield json.dumps([0, "Picking up the run that this command started earlier"])
    yield from map(json.dumps, agent.lines(call.offset))


def _run_here(request: TestRequest, reporter: StageReporter) -> RunOutcome:
    """Run the tests. The client holds the baseline, so no failure is excused here."""
    return LocalRun(request.run.project_to_run(), request, lambda report: (), reporter).run()


class Agent:
    """The files and the worker of one run."""

    def __init__(self, host: Host, run: str) -> None:
        self._host = host
        self._folder = Path(host.home.remote_runs, run)
        self._progress = self._folder / "progress.log"
        self._stop = self._folder / "stop"
        self._outcome = self._folder / "ending" / FILE_NAME
        self._lock = host.home.lock_file(f"remote-{run}")

    def start(self, worker_words: Sequence[str]) -> bool:
        """Start a worker. False if the run is under way, or has ended and not been fetched."""
        with locked(self._lock.with_suffix(".start"), "this run"):
            if self._is_alive() or self._outcome.exists():
                return False
            self.forget()
            self._folder.mkdir(parents=True, exist_ok=True)
            env = {**self._host.environ, "PYTHONIOENCODING": "utf-8"}
            argv = [str(self._host.python), "-P", "-m", "woa", *worker_words]
            start_detached(Command(argv, Path.cwd(), env), self._progress)
            deadline = time.monotonic() + _SECONDS_TO_START
            while not (self._is_alive() or self._outcome.exists()) and time.monotonic() < deadline:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
            return True

    def lines(self, offset: int) -> Iterator[tuple[int, str]]:
        """Each line of progress after `offset`, with the offset of the next, until the run ends."""
        alive = True
        while alive:
            alive = self._is_alive()
            with suppress(FileNotFoundError), self._progress.open("rb") as file:
                file.seek(offset)
                while (line := file.readline()).endswith(b"\n"):
                    offset += len(line)
                    yield offset, line.decode("utf-8", "replace").rstrip()
            if alive:
                time.sleep(_SECONDS_BETWEEN_LOOKS)

    def stop(self) -> None:
        with suppress(FileNotFoundError):
            self._stop.touch()

    def forget(self) -> None:
        remove(self._outcome)
        with suppress(OSError):  # The worker may not have closed its log yet.
            remove(self._folder)

    def work(self, run: Callable[[], RunOutcome]) -> None:
        if sys.platform == "win32":
            signal.signal(signal.SIGBREAK, lambda *_: None)
        # If the lock stays taken, a connection that dropped has started another worker.
        with suppress(Timeout), FileLock(self._lock, timeout=5):
            over = threading.Event()
            threading.Thread(target=self._await_stop, args=(over,), daemon=True).start()
            try:
                outcome = run()
            except WoaError as error:
                outcome = RunOutcome(failure=error)
            except OSError as error:
                outcome = RunOutcome(failure=from_os_error(error))
            except KeyboardInterrupt:
                outcome = RunOutcome(failure=Interrupted())
            over.set()
            pack(outcome, self._outcome.parent)

    def _await_stop(self, over: threading.Event) -> None:
        while not over.wait(_SECONDS_BETWEEN_LOOKS):
            if self._stop.exists():
                _thread.interrupt_main(signal.SIGTERM)
                if sys.platform == "win32":
                    # The worker has a console of its own, and Bazel takes this as Ctrl-C.
                    with suppress(OSError):
                        os.kill(0, signal.CTRL_BREAK_EVENT)
                return

    def _is_alive(self) -> bool:
        try:
            with FileLock(self._lock, timeout=0):
                return False
        except Timeout:
            return True
