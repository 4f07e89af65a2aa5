"""Runs `test.commands`. Each is one test, which passes with exit code 0."""

import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from woa.builders.build_command import BuildCommand
from woa.builders.suite import SuiteInterrupted
from woa.devices.device import Device, log_says_device_lost
from woa.devices.runner import runner
from woa.errors import CommandError, WoaError
from woa.formats.pe import machine_of
from woa.jobs.session import Session
from woa.reports.logs import end_of, error_line, first_error
from woa.reports.report import NOTHING_RAN, CaseResult, Report, device_lost, one_line
from woa.system.host import Host
from woa.system.process import Command


def run_commands(tests: Mapping[str, BuildCommand], device: Device, session: Session) -> Report:
    device.prepare()
    results = {label: CaseResult(label, "not-run") for label in tests}
    for number, (label, test) in enumerate(tests.items(), 1):
        try:
            result = results[label] = _run(label, test, device, session)
        except KeyboardInterrupt:
            raise SuiteInterrupted(Report(list(results.values()))) from None
        session.reporter.note(f"  {number}/{len(tests)} {one_line(label)} {result.outcome}")
        if result.status == "not-run":
            return Report(list(results.values()), device_lost(device.name))
    return Report(list(results.values()), None if results else NOTHING_RAN)


def _run(label: str, test: BuildCommand, device: Device, session: Session) -> CaseResult:
    start = time.monotonic()
    result = CaseResult(label, "passed")
    try:
        session.run(_for_device(test.prepared(device.name), session.toolset.host), "testing")
    except CommandError as error:
        assert error.log
        result = CaseResult(label, "failed", log=str(error.log), first_error=first_error(error.log))
        if log_says_device_lost(end_of(error.log)):
            result = result.without_its_device()
    except WoaError as error:  # Its program is missing, or is none.
        result = CaseResult(label, "failed", first_error=error_line(error.message))
    return replace(result, seconds=round(time.monotonic() - start, 3))


def _for_device(command: Command, host: Host) -> Command:
    """The command through the runner, if it starts with a Windows program's path."""
    if not command.argv:
        raise WoaError("bad-recipe", "its placeholders leave this command empty")
    assert command.cwd
    program, *arguments = command.words
    file = Path(command.cwd, program)
    if not (file.is_file() and machine_of(file)):
        return command
    wrapper = runner(host)
    env = {**(command.env or {}), **wrapper.env}
    return Command([*wrapper.argv, file, *arguments], command.cwd, env)
