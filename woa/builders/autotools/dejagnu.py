"""Reads what DejaGnu leaves: NAME.sum has a line for each check, and NAME.log its output too."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from woa.reports.report import CaseResult, Status
from woa.system.files import walk

# The worst first.
_STATUSES: dict[str, Status] = {
    **dict.fromkeys(("FAIL", "XPASS", "KPASS", "UNRESOLVED"), "failed"),
    **dict.fromkeys(("PASS", "XFAIL", "KFAIL"), "passed"),
    **dict.fromkeys(("UNSUPPORTED", "UNTESTED"), "skipped"),
}
_CHECK = re.compile(rf"(?m)^({'|'.join(_STATUSES)}): ([^\s:]+).*\n?")


def summaries(folder: Path) -> list[Path]:
    return [path for path in walk(folder) if path.suffix == ".sum" and _is_summary(path)]


def results(summary: Path) -> Iterator[tuple[CaseResult, str]]:
    """A result for each test file, which a check's first word names, and what its failures said."""
    outcomes: dict[str, set[str]] = defaultdict(set)
    for check in _CHECK.finditer(summary.read_text("utf-8", "replace")):
        outcomes[_label(check[2])].add(check[1])
    printed = _before_failures(summary.with_suffix(".log"))
    for name, words in outcomes.items():
        worst = next(status for word, status in _STATUSES.items() if word in words)
        yield CaseResult(name, worst), printed[name]


def _before_failures(log: Path) -> dict[str, str]:
    text = log.read_bytes().decode("utf-8", "replace") if log.is_file() else ""
    printed: dict[str, str] = defaultdict(str)
    start = 0
    for check in _CHECK.finditer(text):
        if _STATUSES[check[1]] == "failed":
            printed[_label(check[2])] += text[start : check.end()]
        start = check.end()
    return printed


def _label(name: str) -> str:
    """Most checks give the file and its folder, but some give its whole path."""
    return "/".join(name.split("/")[-2:]) if name.startswith(("../", "/")) else name


def _is_summary(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(12).lower() == b"test run by "
