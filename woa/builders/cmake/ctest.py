"""Runs CTest, and turns its JUnit file into a report."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from woa.builders.build_command import BuildCommand
from woa.builders.on_device import driver_command, report_of, with_output
from woa.builders.suite import SuiteInterrupted
from woa.devices.device import Device
from woa.errors import CommandError
from woa.jobs.session import Session
from woa.reports.report import (
    NOTHING_RAN,
    CaseResult,
    Report,
    Status,
    one_line,
)
from woa.system.files import remove, write_file
from woa.system.process import Command
from woa.system.progress import Reporter, Task

_ENDED = re.compile(r" *(\d+)/(\d+) Test +#\d+: (.*) \.+(?:\*\*\*| +)(\w+(?: Run)?)")


def run_ctest(
    ctest: BuildCommand, folder: Path, device: Device, only: Sequence[str], session: Session
) -> Report:
    """Run the tests of the build in `folder`, or `only` those with these names."""
    command = driver_command(ctest, folder, device, session)
    results = folder / "woa-results.xml"
    # Of long output CTest would keep the start alone, and a backtrace comes last.
    options = ["--output-junit", str(results), "--test-output-truncation", "middle"]
    if only:
        numbers = _numbers_of(only, command, folder, session)
        if not numbers:
            return Report(problem=NOTHING_RAN)
        # In a file, as so many may not fit on a Windows command line. CTest drops its last byte.
        chosen = folder / "woa-chosen.txt"
        write_file(chosen, ",".join(map(str, [0, 0, 0, *numbers])) + "\n")
        options += ["-I", str(chosen)]
    remove(results)
    console, failure = _ConsoleReader(session.reporter), None
    try:
        session.run(
            replace(command, argv=[*command.argv, *options]), "testing", follow=console.follow
        )
    except KeyboardInterrupt:
        raise SuiteInterrupted(Report()) from None
    except CommandError as error:
        if not results.is_file():
            raise
        failure = error
    cases = ElementTree.parse(results).iter("testcase") if results.is_file() else ()
    return report_of([_result(case, console.timed_out, session) for case in cases], device, failure)


class _ConsoleReader:
    """Shows each test as it ends. Some versions of CTest tell only there which timed out."""

    def __init__(self, reporter: Reporter) -> None:
        self.timed_out: set[str] = set()
        self._reporter = reporter

    def follow(self, task: Task, line: str) -> None:
        if ended := _ENDED.match(line):
            done, total, name, word = ended.groups()
            task.update(int(done), int(total))
            self._reporter.note(f"  {done}/{total} {one_line(name)} {word.lower()}")
            if word == "Timeout":
                self.timed_out.add(name)


def _result(case: ElementTree.Element, timed_out: set[str], session: Session) -> CaseResult:
    name, reason = case.get("name", ""), "".join(child.get("message", "") for child in case)
    status = _status(case.get("status", ""), "Timeout" if name in timed_out else reason)
    result = CaseResult(name, status, seconds=round(float(case.get("time", 0)), 3))
    # Any reason but this one says more than the output: the test did not start, say.
    reason = "" if reason == "Failed" else reason
    return with_output(result, case.findtext("system-out", ""), reason, session)


def _status(ctests_word: str, reason: str) -> Status:
    """A test's status. CTest's file calls one that could not start skipped; it has failed."""
    if ctests_word == "run":
        return "passed"
    if ctests_word == "disabled" or reason.startswith("SKIP_"):
        return "skipped"
    return "timed-out" if reason == "Timeout" else "failed"


def _numbers_of(names: Sequence[str], ctest: Command, folder: Path, session: Session) -> list[int]:
    listing = replace(ctest, argv=[ctest.argv[0], "--test-dir", folder, "--show-only=json-v1"])
    tests = json.loads(session.run(listing, "listing the tests", capture=True).text)["tests"]
    return [number for number, test in enumerate(tests, 1) if test["name"] in names]
