"""The logs of tests that did not pass, and the line of each that a report shows."""

import hashlib
import re
from pathlib import Path

from woa.errors import UsageError
from woa.system.redact import redact
from woa.system.text import one_line

_END_OF_LOG = 1 << 14
_LONGEST_ERROR = 1000
_BACKTRACE = re.compile(r" (?:crashed:|ended with Windows status) .*\n((?: +#\d+ .*\n)+)")
# woa starts a command's log with this.
_HEADING = re.compile(r"\A# in .*\n\$ .*\n")
# Bazel puts these around what a test prints.
_NOT_THE_TESTS_OWN = ("exec ${PAGER", "Executing tests from ", "-" * 20, "-- Test timed out")


def new_test_log(folder: Path, label: str) -> Path:
    """The path for a test's log. Labels that differ only in what a file name lacks stay apart."""
    name = re.sub(r"[^\w.-]+", "_", label.rpartition(":")[2], flags=re.ASCII)[:48]
    mark = hashlib.sha256(ascii(label).encode()).hexdigest()[:8]
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{mark}-{name}.log"


def first_error(log: Path) -> str:
    """A log's first error, or else its last line, which is the best clue."""
    from woa.explain.diagnose import explain_log

    try:
        found = explain_log(log).first_error
    except UsageError:  # A test may print what is not text at all.
        found = ""
    lines = [line for line in _HEADING.sub("", end_of(log)).splitlines() if line.strip()]
    own = [line for line in lines if not line.startswith(_NOT_THE_TESTS_OWN)]
    return error_line(found or (own[-1] if own else "it printed nothing"))


def last_backtrace(log: Path) -> list[str]:
    """The frames of the last crash that `woa run` reported near a log's end."""
    try:
        found = _BACKTRACE.findall(end_of(log))
    except OSError:
        return []
    return [error_line(frame) for frame in found[-1].splitlines()] if found else []


def error_line(text: str) -> str:
    return one_line(redact(text)[:_LONGEST_ERROR])


def end_of(log: Path, size: int = _END_OF_LOG) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - size))
        return file.read().decode("utf-8", "replace")
