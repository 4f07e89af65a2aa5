"""Picks the first real error of a report, and the lines that carry its reason."""

import re
from itertools import islice, pairwise, takewhile

from woa.explain.outcome import LogEntry

_UNFINISHED = re.compile(r"CMake Error|(?::|\b(?:at|in|for|to|of|the|and|because|not))$")
_CLANG_ERROR = re.compile(r"[\d)]: (?:fatal )?error: ")
_CLANG_WRAP_INDENT = 6
_CARET = re.compile(r"[ ~]*\^[ ~]*$")
_FATAL_WARNING = "error C2220"
_BECAUSE = ("Caused by:", "cause: ", "╰─▶ ", "├─▶ ", "(error")
_NO_REASON = ("at ", "Call Stack", "Traceback", "File ", "^", "CMake ")
_REASON_LINES = 6
_REASON_LENGTH = 400
_BEFORE_A_QUOTE = 4
_LONGEST_QUOTE = 60


def first_error(report: list[LogEntry], sign: LogEntry | None = None) -> LogEntry:
    """`sign` is the line that a rule fits. It is the error if it comes before the marked ones."""
    errors = [entry for entry in report if entry.kind in ("diagnostic", "error")]
    suspects = [entry for entry in report if entry.kind == "suspect"]
    in_action = report[0].opens_action
    # Bazel indents the command that it ran, and not what the command printed.
    printed = [entry for entry in report if entry.kind == "plain" and entry.text[:1] not in " \t("]
    if sign and sign.kind in ("plain", "suspect") and (not in_action or sign in suspects + printed):
        errors.append(sign)
    echoes = [entry for entry in report if entry.kind == "echo"]
    if sign and sign in echoes:
        echoes = [sign]
    errors = errors or suspects or (printed if in_action else echoes)
    return min(errors, key=lambda entry: entry.place, default=sign or report[0])


def with_reason(error: LogEntry, log: list[LogEntry]) -> list[LogEntry]:
    """The error, and the lines below it that finish its sentence or give its cause."""
    lines = [error]
    below = (entry for entry in log[error.place + 1 : error.place + 20] if entry.text)
    if _FATAL_WARNING in error.text:
        return lines + [entry for entry in islice(below, 1) if ": warning " in entry.text]
    if wrapped := _wrapped(error, log):
        return lines + wrapped
    unfinished = bool(_UNFINISHED.search(error.text))
    for entry in islice(below, _REASON_LINES):
        text = entry.text.lstrip()
        if entry.kind in ("quiet", "verdict", "heading") or text.startswith(_NO_REASON):
            break
        # uv wraps its reasons, and a log that was pasted may have lost its indents.
        goes_on = unfinished or lines[-1].text.lstrip().startswith(_BECAUSE)
        is_deeper = _indent(entry) > _indent(error)
        is_next = lines == [error] and entry.kind != "echo"
        is_cause = text.startswith(_BECAUSE) or lines[-1].text.endswith("Caused by:")
        if not (is_cause or (goes_on and is_deeper) or (unfinished and is_next)):
            break
        lines.append(entry)
        if sum(len(line.text) for line in lines[1:]) > _REASON_LENGTH:
            break
    quoted = [entry for entry in _quoted(error, log) if entry not in lines]
    return lines[:_BEFORE_A_QUOTE] + quoted if quoted else lines


def _wrapped(error: LogEntry, log: list[LogEntry]) -> list[LogEntry]:
    """The rest of a message that clang wrapped at the console's edge."""
    if not _CLANG_ERROR.search(error.text):
        return []
    below = log[error.place + 1 : error.place + _REASON_LINES]
    indent = _indent(error) + _CLANG_WRAP_INDENT
    rest = []
    for entry, after in pairwise(below):
        # A line of source can have the same indent, but has a caret below it.
        is_source = _CARET.match(entry.text) or _CARET.match(after.text)
        if entry.kind != "plain" or _indent(entry) != indent or is_source:
            break
        rest.append(entry)
    return rest


def _quoted(error: LogEntry, log: list[LogEntry]) -> list[LogEntry]:
    """The first diagnostic in the output of another tool that a CMake error quotes."""
    if not error.text.lstrip().startswith("CMake Error"):
        return []
    below = log[error.place + 1 : error.place + _LONGEST_QUOTE]
    block = takewhile(lambda entry: not entry.text or _indent(entry) > _indent(error), below)
    return [entry for entry in block if entry.kind == "diagnostic"][:1]


def _indent(entry: LogEntry) -> int:
    return len(entry.text) - len(entry.text.lstrip())
