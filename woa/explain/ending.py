"""Tells from its end whether a log that has no error is that of a run which succeeded."""

import re

from woa.errors import Finding
from woa.explain.lines import Line
from woa.explain.signals import finished, under_way

_MAKE_MOVES = re.compile(r"g?make(?:\[\d+\])?: (Entering|Leaving) directory")
# Make ends without a word, so after a link, or a folder that it has left, it may be done.
_LINKS = re.compile(r"(?:C|CXX|CC)LD +\S|libtool: (?:link|install): ")
# A command that is printed after a success belongs to a later run.
_COMMAND = re.compile(r"\$ |.* -[co] ")
_LONGEST_SUMMARY = 60
_WIDEST = 200


def doubt_about(lines: list[Line]) -> Finding | None:
    """What cannot be told of a log with no error. None if it ends with a success."""
    printed = [line for line in lines if line.text]
    last = Line(printed[-1].number, printed[-1].text.strip()) if printed else None
    has_finished = _has_finished([line.text.lstrip() for line in printed])
    # A log that ends with a line feed has an empty last line.
    is_cut = last and lines[-1].text and not has_finished
    if last and (is_cut or has_finished is False):
        return Finding(
            "log-unfinished",
            "error",
            "The log stops in the middle of a run, so it cannot tell how that ended. "
            f"Its last line is {last.number}: {last.text[:_WIDEST]}",
            "If the run is still going, wait for it. Otherwise it was killed, its disk filled up, "
            "or only part of its output was saved: run it again, and save standard error too.",
        )
    if has_finished:
        return None
    return Finding(
        "ending-unknown",
        "warning",
        "The log has no report of success, so it cannot tell whether the run finished.",
        "Go by the command's exit code.",
    )


def _has_finished(texts: list[str]) -> bool | None:
    """Whether the last run in a log came to its end. None if the log does not show."""
    left, may_be_done, went_on = 0, False, False
    for later, text in enumerate(reversed(texts)):
        if finished().match(text):
            return None if may_be_done or went_on or later > _LONGEST_SUMMARY else True
        if move := _MAKE_MOVES.match(text):
            left += 1 if move[1] == "Leaving" else -1
            if left < 0:
                return False
        elif under_way().match(text) and not may_be_done:
            return False
        may_be_done = may_be_done or bool(move or _LINKS.match(text))
        went_on = went_on or bool(_COMMAND.match(text))
    return None
