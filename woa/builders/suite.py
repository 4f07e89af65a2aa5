"""Tests that are ready to run on a device."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from woa.engine.session import Session
from woa.engine.steps import Step
from woa.recipes.testing import Testing
from woa.reports.report import Problem, Report
from woa.system.process import Command

DEFAULT_SECONDS = 600
TIMED_OUT = "it did not end within its limit"


def time_limit(table: Testing) -> int:
    """The seconds that a test gets if its build system gives it none."""
    return table.timeout or DEFAULT_SECONDS


@dataclass(frozen=True)
class Suite:
    """A run of tests. A dry run shows `text` and `commands`, after the `preparation`."""

    text: str
    commands: Sequence[Command]
    # A failed test is in the report. Only what keeps all of them from running is raised.
    run: Callable[[Session], Report]
    preparation: Sequence[Step] = ()


class SuiteInterrupted(KeyboardInterrupt):
    """Ctrl-C during the tests, with the results until then."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = Report(report.tests, Problem("the run was interrupted"))
