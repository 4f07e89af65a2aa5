"""Runs a smoke test's commands on a device, and reports them as one test."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import PureWindowsPath

from woa.builders.suite import TIMED_OUT, time_limit
from woa.devices.device import Device
from woa.devices.statuses import describe
from woa.engine.session import Session
from woa.errors import CommandError, CommandTimeout
from woa.explain.logs import first_error
from woa.reports.report import CaseResult, Report
from woa.system.process import Command
from woa.system.redact import redact
from woa.system.text import one_line

LABEL = "smoke"
# The title of the test itself, which has a time limit. Other commands prepare it.
SMOKE_STEP = "running the smoke test"
_LINES_SHOWN = 5

Commands = dict[str, Command]
Preparation = Callable[[Device, Session], AbstractContextManager[Commands]]


def run_smoke(device: Device, prepare: Preparation, session: Session) -> Report:
    start = time.monotonic()
    with prepare(device, session) as commands:
        try:
            for title, command in commands.items():
                said = _execute(session, device, command, title)
        except CommandError as error:
            assert error.log
            result = CaseResult(LABEL, "failed", seconds=_since(start), log=str(error.log))
            if isinstance(error, CommandTimeout):
                return Report([replace(result, status="timed-out", first_error=TIMED_OUT)])
            crash = describe(error.returncode)
            cause = (
                f"{PureWindowsPath(command.words[0]).name} {crash}"
                if crash
                else first_error(error.log)
            )
            return Report([replace(result, first_error=cause)])
    for line in said[-_LINES_SHOWN:]:
        session.reporter.note(f"  | {one_line(line)}")
    return Report([CaseResult(LABEL, "passed", seconds=_since(start))])


def _execute(session: Session, device: Device, command: Command, title: str) -> list[str]:
    """Run a command on the device, with a log here. Returns the lines that it printed."""
    log, lines = session.new_log(title), []
    session.trace.commands.append(str(command))
    seconds = time_limit(session.toolset.recipe.test) if title == SMOKE_STEP else None
    with session.reporter.task(title), log.open("w", encoding="utf-8") as file:

        def record(line: str) -> None:
            print(redact(line), file=file)
            if line.strip():
                lines.append(line)

        print(f"$ {command}", file=file)
        try:
            device.execute(command.argv, cwd=command.cwd, on_line=record, timeout=seconds)
        except CommandError as error:
            error.log = log
            raise
    return lines


def _since(start: float) -> float:
    return round(time.monotonic() - start, 3)
