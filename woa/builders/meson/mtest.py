"""Runs `meson test`, and turns its JSON log into a report."""

import glob
import re
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from woa.builders.build_command import BuildCommand
from woa.builders.meson.log import read_log
from woa.builders.on_device import driver_command, expected_failure, report_of, with_output
from woa.builders.suite import SuiteInterrupted
from woa.devices.device import Device
from woa.engine.session import Session
from woa.errors import CommandError
from woa.reports.report import NOTHING_RAN, CaseResult, Report, Status
from woa.system.files import remove, write_file
from woa.system.process import Command
from woa.system.progress import Reporter, Task
from woa.system.text import one_line

_ENDED = re.compile(r" *(\d+)/(\d+) (.*?) +([A-Z]+) +[\d.]+s\b")
_STATUSES: dict[str, Status] = {
    "OK": "passed",
    "EXPECTEDFAIL": "passed",
    "SKIP": "skipped",
    "IGNORED": "skipped",
    "TIMEOUT": "timed-out",
    "INTERRUPT": "not-run",
}
_LOG_BASE = "woa-results"
# With room to spare on a Windows command line.
_LONGEST_CHOICE = 20_000
_MESONS_SECONDS = 30
_SECONDS_TO_LEAVE = 30
# Meson turns CRLF into LF as it reads a test's output. With this its log keeps the carriage
# returns, which are the only evidence when a test fails on line ends. Its parsers still see none.
_LAUNCHER = r"""import sys

sys.path.insert(0, {folder!a})
from mesonbuild import mesonmain, mtest

decode, queue_iter = mtest.decode, mtest.queue_iter


async def plain_lines(queue):
    async for line in queue_iter(queue):
        yield line.replace("\r\n", "\n")


mtest.decode = lambda data: decode(data).replace("\r\n", "\r\r\n")
mtest.queue_iter = plain_lines
sys.exit(mesonmain.main())
"""


def run_meson_test(
    meson_test: BuildCommand, folder: Path, device: Device, only: Sequence[str], session: Session
) -> Report:
    """Run the tests of the build in `folder`, or `only` those with these labels."""
    command = driver_command(meson_test, folder, device, session)
    chosen = _still_there(only, command, session) if only else []
    if only and not chosen:
        return Report(problem=NOTHING_RAN)
    python, _, *words = command.words
    launcher = folder / "woa-meson-test.py"
    write_file(launcher, _LAUNCHER.format(folder=str(session.toolset.program("meson").parent)))
    # Each test has a limit of its own, and Meson can only scale them all.
    table = session.toolset.recipe.test
    if table.timeout and not any(flag.startswith(("-t", "--timeout")) for flag in table.flags):
        words.append(f"--timeout-multiplier={table.timeout / _MESONS_SECONDS}")
    argv = [python, str(launcher), *words, f"--logbase={_LOG_BASE}", *_patterns(chosen)]
    _take_entries(folder)
    console, failure = _MesonConsole(session.reporter), None
    try:
        session.run(
            replace(command, argv=argv),
            "testing",
            follow=console.follow,
            timeout=_SECONDS_TO_LEAVE,
            more_time=console.more_time,
        )
    except KeyboardInterrupt:
        results = [_result(entry, session) for entry in _take_entries(folder)]
        raise SuiteInterrupted(Report(results)) from None
    except CommandError as error:
        failure = error
    entries = _take_entries(folder)
    if failure and not entries:
        raise failure
    tests = [_result(entry, session) for entry in entries if not only or entry["name"] in only]
    unchosen = len(entries) - len(tests)
    return report_of(tests, command, device, failure, console.planned - unchosen)


class _MesonConsole:
    """Shows each test as it ends, and notes how many Meson means to run."""

    def __init__(self, reporter: Reporter) -> None:
        self.planned = 0
        self._summed_up: float | None = None
        self._reporter = reporter

    def more_time(self) -> float:
        """Meson can hang after its summary, if it was unable to start a test."""
        if self._summed_up is None:
            return _SECONDS_TO_LEAVE
        return self._summed_up + _SECONDS_TO_LEAVE - time.monotonic()

    def follow(self, task: Task, line: str) -> None:
        if line.startswith("Full log written to") and _LOG_BASE in line:
            self._summed_up = time.monotonic()
        if ended := _ENDED.match(line):
            done, total, name, word = ended.groups()
            self.planned = self.planned or int(total)
            task.update(int(done), int(total))
            status = _STATUSES.get(word, "failed").replace("-", " ")
            self._reporter.note(f"  {done}/{total} {one_line(name)} {status}")


def _take_entries(folder: Path) -> list[dict[str, Any]]:
    """The log's entries. Meson's logs then go, as they list every variable, secrets too."""
    entries = []
    for file in list(folder.glob(f"meson-logs/{_LOG_BASE}*")):
        if file.suffix == ".json":
            entries += read_log(file)
        remove(file)
    return entries


def _result(entry: dict[str, Any], session: Session) -> CaseResult:
    status = _STATUSES.get(entry["result"], "failed")
    result = CaseResult(entry["name"], status, seconds=round(entry["duration"] or 0, 3))
    printed = (entry["stdout"] or "") + entry.get("stderr", "")
    if entry["result"] == "EXPECTEDFAIL":
        result = expected_failure(result, printed, session)
    reason = "it passed, but should fail" if entry["result"] == "UNEXPECTEDPASS" else ""
    return with_output(result, printed, reason, session)


def _still_there(labels: Sequence[str], command: Command, session: Session) -> list[str]:
    """Those of the labels that name a test. Meson refuses to run if given any other."""
    listing = replace(command, argv=[*command.argv, "--list"])
    listed = session.run(listing, "listing the tests", capture=True, check=False).text.splitlines()
    return [label for label in labels if label in listed]


def _patterns(labels: Sequence[str]) -> list[str]:
    """Meson's filters for labels like "SUITES - PROJECT:NAME". None, if there are too many."""
    patterns = dict.fromkeys(f"*:{glob.escape(label.partition(':')[2])}" for label in labels)
    return list(patterns) if len(" ".join(patterns)) < _LONGEST_CHOICE else []
