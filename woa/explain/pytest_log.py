"""Says from a Python test command's log and status how it ended."""

import re
from pathlib import Path
from typing import NamedTuple

from woa.errors import Finding
from woa.explain.logs import end_of, error_line, first_error
from woa.system.text import one_line

_LINES_SHOWN = 15
_FRAMES_SHOWN = 6
# How faulthandler begins, after a crash and at the deadline.
_CRASH = re.compile(r"Windows fatal exception: |Fatal Python error: ")
_HANG = re.compile(r"Timeout \(\d+:\d\d:\d\d[.\d]*\)!")
_FAILED_CASE = re.compile(r"^(?:(?:FAILED|ERROR|FAIL:) [^(\s]|ERROR: \w+ \().*", re.MULTILINE)
_FOUND_NOTHING = re.compile(
    r"no tests ran|file or directory not found|NO TESTS RAN|can't open file"
)
_NO_SUCH_COMMAND = re.compile(r"is not recognized as|Can't recognize |No module named pytest")
_WINES_FAULT = "On the emulator, Wine may be the cause: confirm it with --device ssh://USER@HOST."


class Diagnosis(NamedTuple):
    problem: Finding
    excerpt: list[str]


def summary_of(log: Path) -> str:
    """The last line that the tests printed, which mostly counts them."""
    lines = _lines(end_of(log))
    return "" if lines[-1].startswith("$ ") else lines[-1].strip("= ")[:80]


def of_failure(log: Path, status: int, crash: str | None = None) -> Diagnosis:
    """`crash` is what the status means, if it is a crash's."""
    text = end_of(log)
    if crash:
        fix = f"The excerpt has Python's last calls, if it could print them. {_WINES_FAULT}"
        return Diagnosis(_error("crashed", f"the tests {crash}", fix), _from(_CRASH, text))
    case = _FAILED_CASE.search(text)
    cause = error_line(case[0]) if case else first_error(log)
    fix = "Mend the wheel or its tests: the log has all that they printed. --no-test skips them."
    if _NO_SUCH_COMMAND.search(text):
        fix = "Name the package that has this command with --test-requires, or in test-requires."
    elif _FOUND_NOTHING.search(text) and not case:
        fix = "The tests start in an empty folder. Name them as in:\npytest {project}/tests"
    problem = _error("tests-failed", f"the tests failed with exit code {status}: {cause}", fix)
    return Diagnosis(problem, _lines(text)[-_LINES_SHOWN:])


def of_timeout(log: Path, seconds: float) -> Diagnosis:
    problem = _error(
        "timed-out",
        f"the tests were stopped after {seconds:g} s",
        "If they are slow and do not hang, give a longer --test-timeout.",
    )
    return Diagnosis(problem, _from(_HANG, end_of(log)))


def _from(start: re.Pattern[str], text: str) -> list[str]:
    """The innermost calls of the traceback that begins so, or else the last lines."""
    if found := start.search(text):
        return _lines(text[found.start() :])[: _FRAMES_SHOWN + 2]
    return _lines(text)[-_LINES_SHOWN:]


def _lines(text: str) -> list[str]:
    return [one_line(line)[:300] for line in text.splitlines() if line.strip()] or [""]


def _error(id: str, message: str, fix: str) -> Finding:
    return Finding(id, "error", message, fix)
