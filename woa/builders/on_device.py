"""What every build system's test driver needs to reach the device, and to report on it."""

import os
from dataclasses import replace
from pathlib import Path

from woa.builders.build_command import BuildCommand
from woa.devices.device import Device, log_says_device_lost
from woa.devices.scripts.variables import script_variables, why_not_started
from woa.errors import CommandError
from woa.jobs.session import Session
from woa.reports.logs import error_line, first_error, new_test_log
from woa.reports.report import NOTHING_RAN, CaseResult, Problem, Report, device_lost
from woa.system.files import walk, write_file
from woa.system.process import Command
from woa.system.redact import redact


def driver_command(driver: BuildCommand, folder: Path, device: Device, session: Session) -> Command:
    """The command, set to run on `device` the programs that were built in `folder`.

    Each of the build's DLL folders goes on PATH, as Windows has no rpath.
    """
    device.prepare()
    command = driver.prepared(device.name)
    env = dict(command.env or {})
    holders = {str(path.parent): None for path in walk(folder) if path.suffix.lower() == ".dll"}
    env["PATH"] = os.pathsep.join([*holders, env["PATH"]])
    return reaching_device(replace(command, env=env), device, session)


def reaching_device(command: Command, device: Device, session: Session) -> Command:
    """The command, set so that any Windows program that it starts runs on `device`."""
    toolset = session.toolset
    if not toolset.recipe.target.startswith("windows"):
        return command
    host, offline = toolset.host, toolset.options.offline
    env = script_variables(command.env or {}, device.name, host, session.reporter, offline)
    return replace(command, env=env)


def with_output(result: CaseResult, printed: str, reason: str, session: Session) -> CaseResult:
    """The result, and if it failed a log of what it `printed`. A `reason` says more than that."""
    if not result.failed:
        return result
    log = new_test_log(session.logs / "tests", result.label)
    write_file(log, redact(printed).encode("utf-8", "replace"))
    result = replace(result, log=str(log))
    if log_says_device_lost(printed):
        return result.without_its_device()
    if result.status == "timed-out":
        reason = "it did not end within its limit"
    reason = why_not_started(printed, session.toolset.host) or reason
    return replace(result, first_error=error_line(reason) if reason else first_error(log))


def report_of(tests: list[CaseResult], device: Device, failure: CommandError | None) -> Report:
    """The report. `failure` is the driver's own, which counts unless a test explains it."""
    statuses, problem = {test.status for test in tests}, None
    if "not-run" in statuses:
        problem = device_lost(device.name)
    elif statuses <= {"skipped"}:
        problem = NOTHING_RAN
    elif failure and not any(test.failed for test in tests):
        problem = Problem(failure.message, log=str(failure.log))
    return Report(sorted(tests, key=lambda test: test.label), problem)
