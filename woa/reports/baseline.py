"""The file of known failures, which woa writes and people edit."""

import json
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from woa.errors import UsageError
from woa.formats.toml import build, check_schema, read_toml
from woa.reports.labels import canonical_label
from woa.reports.report import Report
from woa.system.files import is_stream, write_file
from woa.system.text import encode_like, read_text

SCHEMA = 1
_LONGEST_NOTE = 200
_EMPTY = f"""\
# Tests that are known to fail, each with a note of your own. 'woa test --baseline' reads this.
schema = {SCHEMA}

[failures]
"""


@dataclass(frozen=True)
class _File:
    schema: int = SCHEMA
    failures: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Comparison:
    """A run's tests beside a baseline. `absent` are those that only the baseline has."""

    new: list[str]
    known: list[str]
    fixed: list[str]
    absent: list[str]


def read_baseline(path: Path, is_label: Callable[[str], bool] = bool) -> dict[str, str]:
    """The note for each label. `is_label` says whether a name can be one of these tests'."""
    table = read_toml(path)
    check_schema(table, SCHEMA, path)
    failures = build(_File, table, path).failures
    for label in failures:
        if not is_label(label.strip()):
            raise UsageError(
                "bad-baseline",
                f"{path}: {label!r} is not the label of a test",
                'Write each line as "LABEL" = "a note", with the label as the report shows it.',
            )
    return {canonical_label(label.strip()): note for label, note in failures.items()}


def compare(report: Report, known: Mapping[str, str]) -> Comparison:
    """Sort a run's tests by the `known` failures. A flaky test is neither failed nor fixed."""
    return Comparison(
        new=[label for label in report.failures if label not in known],
        known=[label for label in report.failures if label in known],
        fixed=[t.label for t in report.tests if t.status == "passed" and t.label in known],
        absent=sorted(known.keys() - {test.label for test in report.tests}),
    )


def is_kept_in(path: Path) -> bool:
    """Whether there is a baseline to update. A pipe or a device only takes a new one."""
    return not is_stream(path) and path.exists()


def write_baseline(path: Path, report: Report) -> dict[str, str]:
    """Add the new failures, take out the fixed ones, and return all. Other lines stay as is."""
    exists = is_kept_in(path)
    known, text = (read_baseline(path), read_text(path)) if exists else ({}, _EMPTY)
    change = compare(report, known)
    added = {
        test.label: (test.first_error or test.status)[:_LONGEST_NOTE]
        for test in report.tests
        if test.label in change.new
    }
    wanted = {label: note for label, note in known.items() if label not in change.fixed} | added
    lines = [line for line in text.rstrip("\n").split("\n") if _label_on(line) not in change.fixed]
    edited = "\n".join(lines) + "\n" + _entries(added)
    if _failures_in(edited) != wanted:
        # TOML has layouts that cannot be edited line by line.
        comments = [f"{line}\n" for line in lines if line.startswith("#") and line not in _EMPTY]
        edited = "".join(comments) + _EMPTY + _entries(wanted)
    write_file(path, encode_like(edited, path.read_bytes() if exists else b""))
    return wanted


def _entries(notes: Mapping[str, str]) -> str:
    return "".join(f"{_string(label)} = {_string(note)}\n" for label, note in notes.items())


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _label_on(line: str) -> str | None:
    with suppress(tomllib.TOMLDecodeError, StopIteration):
        return canonical_label(next(iter(tomllib.loads(line))).strip())
    return None


def _failures_in(text: str) -> dict[str, str] | None:
    with suppress(tomllib.TOMLDecodeError, UsageError):
        failures = build(_File, tomllib.loads(text), "").failures
        return {canonical_label(label.strip()): note for label, note in failures.items()}
    return None
