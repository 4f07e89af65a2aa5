"""Names the first cause of a failed build, from its log."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import IO

from woa.errors import Finding, UsageError
from woa.explain.causes import Match, matches
from woa.explain.excerpt import excerpt
from woa.explain.lines import Line
from woa.explain.outcome import LogEntry, classified, reports, unexcused
from woa.system.redact import redact
from woa.system.text import BLOCK, utf8_blocks

UNKNOWN = "unknown"
_LEAD_IN = 15
_REPORTS_TRIED = 8
_SHOWN_BEFORE, _SHOWN_AFTER = 3, 5
_WIDEST = 1000
_ARCHIVES = (b"PK\x03\x04", b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ", b"7z\xbc\xaf", b"BZh9")


@dataclass(frozen=True)
class Explanation:
    """What a log shows.

    `findings` is empty if nothing failed. Its first is the cause, which `source` reports.
    """

    findings: list[Finding] = field(default_factory=list)
    first_error: str = ""
    evidence: list[Line] = field(default_factory=list)
    source: str = ""


def explain_log(path: Path, encoding: str | None = None) -> Explanation:
    try:
        with path.open("rb") as stream:
            return explain_stream(stream, str(path), encoding)
    except OSError as error:
        raise UsageError(
            "cannot-read", f"cannot read {path}: {error.strerror}", "Check the path."
        ) from error


def explain_stream(stream: IO[bytes], name: str, encoding: str | None = None) -> Explanation:
    lines = excerpt(_blocks(stream, name, encoding))
    entries = unexcused(lines)
    report, cause = _failure(entries)
    everything = classified(lines)
    hidden = matches(everything, everything, despite_success=True)
    if not report and hidden:
        report, cause = [hidden[0].line], hidden[0]
    if not report:
        return Explanation()
    first = _first_error(report, cause)
    shown = [first, *(entry for entry in report[:1] if entry.kind == "heading")]
    if cause:
        shown += [cause.line, *cause.support]
    if not cause or cause.general:
        shown += entries[max(first.place - _SHOWN_BEFORE, 0) : first.place + _SHOWN_AFTER + 1]
    findings = [cause.finding() if cause else _unknown(first)]
    findings += [match.finding("warning") for match in hidden if match.rule.id != findings[0].id]
    in_order = sorted(set(shown), key=lambda entry: entry.place)
    evidence = [Line(entry.number, _fit(entry.text)) for entry in in_order if entry.text]
    return Explanation(
        findings, _fit(first.text.strip()), evidence, cause.rule.source if cause else ""
    )


def _blocks(stream: IO[bytes], name: str, encoding: str | None) -> Iterator[bytes]:
    """The log as UTF-8, with line feeds and without NULs."""
    blocks = utf8_blocks(stream, encoding)
    first = next(blocks, b"")
    if first.startswith(_ARCHIVES):
        fix = "Unpack it, and name the log in it."
        raise UsageError("not-a-log", f"{name} is an archive, not a log", fix)
    only_returns = b"\r" in first and b"\n" not in first and len(first) < BLOCK
    for block in chain([first], blocks):
        if only_returns:
            block = block.replace(b"\r", b"\n")
        # Programs that print UTF-16 into a narrow log leave a NUL after each letter.
        yield block.translate(None, b"\0") if b"\0" in block else block


def _failure(entries: list[LogEntry]) -> tuple[list[LogEntry], Match | None]:
    """The report of the failure that came first, and the rule that fits it."""
    first: list[LogEntry] = []
    fallback = None
    for report in islice(reports(entries), _REPORTS_TRIED):
        first = first or report
        found = matches(_telling(report, entries), entries, despite_success=False)
        if found and not found[0].general:
            return report, found[0]
        if any(entry.kind == "diagnostic" for entry in report):
            break
        fallback = fallback or next(iter(found), None)
        # A stray error may be harmless. After a failed action or run, the rest is its cascade.
        if report[0].opens_action or report[-1].kind == "verdict":
            break
    if first:
        return first, fallback
    # Some programs give up without calling it an error.
    found = matches(entries[-_LEAD_IN:], entries, despite_success=False)
    return ([found[0].line], found[0]) if found and not found[0].general else ([], None)


def _telling(report: list[LogEntry], entries: list[LogEntry]) -> list[LogEntry]:
    """The lines that can show why the report's first error happened."""
    if report[0].opens_action:
        return report
    # Nothing marks where one command's output begins or ends, so later errors may be another's.
    later = [entry for entry in report if entry.kind == "diagnostic"][1:]
    lead_in = entries[max(report[0].place - _LEAD_IN, 0) : report[0].place]
    return lead_in + [entry for entry in report if entry not in later]


def _first_error(report: list[LogEntry], cause: Match | None) -> LogEntry:
    errors = [entry for entry in report if entry.kind in ("diagnostic", "error")]
    suspects = [entry for entry in report if entry.kind == "suspect"]
    # Bazel indents the command that it ran, and not what the command printed.
    printed = [entry for entry in report if entry.kind == "plain" and entry.text[:1] not in " \t("]
    if cause and cause.line in suspects + printed:
        errors.append(cause.line)
    errors = errors or suspects or (printed if report[0].opens_action else [])
    return min(errors, key=lambda entry: entry.place, default=cause.line if cause else report[0])


def _unknown(first: LogEntry) -> Finding:
    return Finding(
        UNKNOWN,
        "error",
        f"No rule fits this failure. Its first error is on line {first.number}: "
        + _fit(first.text.strip()),
        "Start from that error: the later ones often only follow from it.",
    )


def _fit(text: str) -> str:
    text, half = redact(text), _WIDEST // 2
    return text if len(text) <= _WIDEST else f"{text[:half]} ... {text[-half:]}"
