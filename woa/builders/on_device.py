"""What every build system's test driver needs to reach the device, and to report on it."""

import os
from dataclasses import replace
from pathlib import Path

from woa.builders.build_command import BuildCommand
from woa.builders.suite import TIMED_OUT
from woa.devices.device import Device, log_says_device_lost
from woa.devices.runner import FAILURE_VARIABLE, RUNNER_VARIABLE, left_failure
from woa.devices.scripts.variables import script_variables, why_not_started
from woa.engine.session import Session
from woa.errors import CommandError, WoaError
from woa.explain.logs import end_of, error_line, first_error, new_test_log
from woa.reports.gtest import gtest_counts
from woa.reports.report import NOTHING_RAN, CaseResult, Problem, Report, device_lost
from woa.system.files import walk, write_file
from woa.system.process import Command
from woa.system.redact import redact

_STOPPED_EARLY = Problem(
    "some tests did not get to run",
    "If a flag stops the tests at a failure, leave it out. Otherwise the log says why.",
)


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
    return replace(command, env={**env, RUNNER_VARIABLE: "1"})


def with_output(result: CaseResult, printed: str, reason: str, session: Session) -> CaseResult:
    """The result, and if it failed a log of what it `printed`. A `reason` says more than that."""
    is_lost = log_says_device_lost(printed)
    result = replace(result, cases=gtest_counts(printed))
    if not (result.failed or is_lost):
        return result
    log = new_test_log(session.logs / "tests", result.label)
    write_file(log, redact(printed).encode("utf-8", "replace"))
    result = replace(result, log=str(log))
    if is_lost:
        return result.without_its_device()
    if result.status == "timed-out":
        reason = TIMED_OUT
    reason = why_not_started(printed, session.host) or reason
    return replace(result, first_error=error_line(reason) if reason else first_error(log))


def expected_failure(result: CaseResult, printed: str, session: Session) -> CaseResult:
    """The result of a test that was meant to fail, and did. A program that never ran is no pass."""
    never_ran = why_not_started(printed, session.host)
    return replace(result, status="failed") if never_ran else result


def runners_failure(command: Command) -> WoaError | None:
    """Why woa could not run a program that `command` started. A script may have hidden that."""
    failure = left_failure(Path((command.env or {})[FAILURE_VARIABLE]))
    # A script that gives `woa run` a time limit means to meet it.
    return failure if failure and failure.id != "timed-out" else None


def report_of(
    tests: list[CaseResult],
    driver: Command,
    device: Device,
    failure: CommandError | None,
    planned: int = 0,
) -> Report:
    """The report. `failure` is the driver's own, which counts unless a test explains it.

    `planned` is the number of tests that the driver set out to run, if it says.
    """
    statuses, problem = {test.status for test in tests}, None
    unrun = runners_failure(driver)
    is_lost = any(test.status == "not-run" and test.log for test in tests)
    if is_lost:
        problem = device_lost(device.name)
    elif unrun and not _shows(tests, unrun):
        message = f"a test's program could not be run: {error_line(unrun.message)}"
        problem = Problem(message, unrun.fix)
    elif "not-run" in statuses or len(tests) < planned:
        problem = replace(_STOPPED_EARLY, log=str(failure.log) if failure else None)
    elif statuses <= {"skipped"}:
        problem = NOTHING_RAN
    elif failure and not any(test.failed for test in tests):
        problem = Problem(failure.message, log=str(failure.log))
    return Report(sorted(tests, key=lambda test: test.label), problem)


def _shows(tests: list[CaseResult], failure: WoaError) -> bool:
    line = redact(failure.message).partition("\n")[0]
    return any(test.log and line in end_of(Path(test.log)) for test in tests)
