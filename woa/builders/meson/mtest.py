"""Runs `meson test`, and turns its JSON log into a report."""

import glob
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from woa.builders.build_command import BuildCommand
from woa.builders.meson.log import read_log
from woa.builders.on_device import driver_command, report_of, with_output
from woa.builders.suite import SuiteInterrupted
from woa.devices.device import Device
from woa.errors import CommandError
from woa.jobs.session import Session
from woa.reports.report import NOTHING_RAN, CaseResult, Report, Status, one_line
from woa.system.files import remove
from woa.system.process import Command
from woa.system.progress import Reporter, Task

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


def run_meson_test(
    meson_test: BuildCommand, folder: Path, device: Device, only: Sequence[str], session: Session
) -> Report:
    """Run the tests of the build in `folder`, or `only` those with these labels."""
    command = driver_command(meson_test, folder, device, session)
    chosen = _still_there(only, command, session) if only else []
    if only and not chosen:
        return Report(problem=NOTHING_RAN)
    argv = [*command.argv, f"--logbase={_LOG_BASE}", *_patterns(chosen)]
    _take_entries(folder)
    failure = None
    try:
        session.run(replace(command, argv=argv), "testing", follow=partial(_show, session.reporter))
    except KeyboardInterrupt:
        results = [_result(entry, session) for entry in _take_entries(folder)]
        raise SuiteInterrupted(Report(results)) from None
    except CommandError as error:
        failure = error
    entries = _take_entries(folder)
    if failure and not entries:
        raise failure
    tests = [_result(entry, session) for entry in entries if not only or entry["name"] in only]
    return report_of(tests, device, failure)


def _show(reporter: Reporter, task: Task, line: str) -> None:
    if ended := _ENDED.match(line):
        done, total, name, word = ended.groups()
        task.update(int(done), int(total))
        status = _STATUSES.get(word, "failed").replace("-", " ")
        reporter.note(f"  {done}/{total} {one_line(name)} {status}")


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
