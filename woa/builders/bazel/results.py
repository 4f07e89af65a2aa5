"""Turns each test's ending into its result as it comes, and keeps the logs of those that failed."""

import hashlib
import re
import threading
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from woa.builders.bazel.events import Events, TargetOutcome
from woa.devices.device import log_says_device_lost
from woa.errors import UsageError
from woa.reports.report import CaseResult, one_line
from woa.system.progress import Reporter
from woa.system.redact import redact

_SECONDS_BETWEEN_LOOKS = 0.25
_END_OF_LOG = 1 << 14
_LONGEST_LINE = 1 << 20
_LONGEST_ERROR = 1000
# Bazel puts these around what a test prints.
_NOT_THE_TESTS_OWN = ("exec ${PAGER", "Executing tests from ", "-" * 20, "-- Test timed out")


class ResultCollector(AbstractContextManager["ResultCollector"]):
    """Follows the events while it is entered. It copies logs, as Bazel reuses their names."""

    def __init__(self, events: Path, logs: Path, reporter: Reporter) -> None:
        self.events = Events(events)
        self.device_lost = False
        self._logs = logs
        self._reporter = reporter
        self._ended: dict[str, CaseResult] = {}
        self._over = threading.Event()
        self._failure: Exception | None = None
        self._follower = threading.Thread(target=self._follow, daemon=True)

    def __enter__(self) -> "ResultCollector":
        self._follower.start()
        return self

    def __exit__(self, *details: object) -> None:
        self._over.set()
        self._follower.join()
        if self._failure:
            raise self._failure
        self._catch_up()

    @property
    def results(self) -> list[CaseResult]:
        waiting = {label: CaseResult(label, "not-run") for label in self.events.waiting}
        return [result for _, result in sorted((waiting | self._ended).items())]

    def blame_device(self, test: CaseResult) -> CaseResult:
        self.device_lost = True
        self._ended[test.label] = replace(test, status="not-run", first_error="the device was lost")
        return self._ended[test.label]

    def _follow(self) -> None:
        try:
            while not self._over.wait(_SECONDS_BETWEEN_LOOKS):
                self._catch_up()
        except Exception as error:
            self._failure = error

    def _catch_up(self) -> None:
        for ending in self.events.new_endings():
            result = self._ended[ending.label] = self._result(ending)
            done = len(self._ended)
            status = result.status.replace("-", " ") + " (cached)" * result.cached
            count = f"{done}/{done + len(self.events.waiting)}"
            self._reporter.note(f"  {count} {one_line(result.label)} {status}")

    def _result(self, ending: TargetOutcome) -> CaseResult:
        result = CaseResult(ending.label, ending.status, ending.cached, ending.seconds)
        if ending.status in ("passed", "skipped"):
            return result
        logs = [log for log in ending.logs if log.is_file()]
        telling = [log for log in logs if not log_says_device_lost(_end_of(log))]
        if logs and not telling and ending.status == "flaky":
            return replace(result, status="passed")
        kept = self._keep(ending, next(iter(telling + logs), None))
        result = replace(result, log=str(kept))
        if logs and not telling:
            return self.blame_device(result)
        if ending.status == "timed-out" or not logs:
            return replace(result, first_error=_shown(ending.words.partition("\n")[0]) or None)
        return replace(result, first_error=first_error(kept))

    def _keep(self, ending: TargetOutcome, log: Path | None) -> Path:
        name = re.sub(r"[^\w.-]+", "_", ending.label.rpartition(":")[2], flags=re.ASCII)[:48]
        mark = hashlib.sha256(ascii(ending.label).encode()).hexdigest()[:8]
        kept = self._logs / f"{mark}-{name}.log"
        kept.parent.mkdir(parents=True, exist_ok=True)
        if log is None:
            kept.write_text(redact(ending.words) + "\n", "utf-8", "replace")
            return kept
        with log.open("rb") as source, kept.open("wb") as copy:
            while line := source.readline(_LONGEST_LINE):
                copy.write(redact(line.decode("latin-1")).encode("latin-1"))
        return kept


def first_error(log: Path) -> str:
    """Where nothing in a log looks like an error, its last line is the best clue."""
    from woa.explain.diagnose import explain_log

    try:
        found = explain_log(log).first_error
    except UsageError:  # A test may print what is not text at all.
        found = ""
    lines = [line for line in _end_of(log).splitlines() if line.strip()]
    own = [line for line in lines if not line.startswith(_NOT_THE_TESTS_OWN)]
    return _shown(found or (own[-1] if own else "it printed nothing"))


def _shown(text: str) -> str:
    return one_line(redact(text)[:_LONGEST_ERROR])


def _end_of(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _END_OF_LOG))
        return file.read().decode("utf-8", "replace")
