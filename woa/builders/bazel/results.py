"""Turns each test's outcome into its result as it comes, and keeps the logs of failures."""

import threading
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from woa.builders.bazel.events import Events, TargetOutcome
from woa.devices.device import log_says_device_lost
from woa.explain.logs import end_of, error_line, first_error, new_test_log
from woa.reports.gtest import gtest_counts
from woa.reports.report import CaseResult, sum_of
from woa.system.progress import Reporter
from woa.system.redact import redact, redacted_lines
from woa.system.text import one_line

_SECONDS_BETWEEN_LOOKS = 0.25


class ResultCollector(AbstractContextManager["ResultCollector"]):
    """The results so far, while it is entered. It copies logs, as Bazel reuses their names."""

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
        self._ended[test.label] = test.without_its_device()
        return self._ended[test.label]

    def _follow(self) -> None:
        try:
            while not self._over.wait(_SECONDS_BETWEEN_LOOKS):
                self._catch_up()
        except Exception as error:
            self._failure = error

    def _catch_up(self) -> None:
        for outcome in self.events.new_outcomes():
            result = self._ended[outcome.label] = self._result(outcome)
            done = len(self._ended)
            count = f"{done}/{done + len(self.events.waiting)}"
            self._reporter.note(f"  {count} {one_line(result.label)} {result.outcome}")

    def _result(self, outcome: TargetOutcome) -> CaseResult:
        result = CaseResult(outcome.label, outcome.status, outcome.cached, outcome.seconds)
        counts = [gtest_counts(end_of(log)) for log in outcome.last_logs if log.is_file()]
        result = replace(result, cases=sum_of(counts))
        if outcome.status in ("passed", "skipped"):
            return result
        logs = [log for log in outcome.logs if log.is_file()]
        telling = [log for log in logs if not log_says_device_lost(end_of(log))]
        if logs and not telling and outcome.status == "flaky":
            return replace(result, status="passed")
        kept = self._keep(outcome, next(iter(telling + logs), None))
        result = replace(result, log=str(kept))
        if logs and not telling:
            return self.blame_device(result)
        if outcome.status == "timed-out" or not logs:
            return replace(result, first_error=error_line(outcome.words.partition("\n")[0]) or None)
        return replace(result, first_error=first_error(kept))

    def _keep(self, outcome: TargetOutcome, log: Path | None) -> Path:
        kept = new_test_log(self._logs, outcome.label)
        if log is None:
            kept.write_text(redact(outcome.words) + "\n", "utf-8", "replace")
            return kept
        with log.open("rb") as source, kept.open("wb") as copy:
            copy.writelines(redacted_lines(source))
        return kept
