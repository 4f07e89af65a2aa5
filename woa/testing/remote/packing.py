"""Packs a run's outcome and its logs into a folder, to be fetched from the device."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path, PureWindowsPath
from typing import Any

from woa.engine.failure import StageFailed
from woa.errors import Finding, Interrupted, UsageError, WoaError
from woa.formats.plain import plain
from woa.formats.stored import read_stored, write_stored
from woa.reports.report import Report, report_from
from woa.system.redact import redact
from woa.testing.outcome import RunOutcome

FILE_NAME = "ending.json"


def pack(outcome: RunOutcome, folder: Path) -> None:
    """Put the logs that it names into `folder`, and then the outcome itself."""
    report, failure = outcome.report, outcome.failure
    logs = [test.log for test in report.tests] if report else []
    if report and report.problem:
        logs.append(report.problem.log)
    if isinstance(failure, StageFailed):
        logs.append(str(failure.log))
    folder.mkdir(parents=True, exist_ok=True)
    for log in filter(None, logs):
        with suppress(OSError):
            shutil.copyfile(log, folder / Path(log).name)
    stored = {"fields": plain(outcome.fields), "failure": failure and _failure_fields(failure)}
    write_stored(folder / FILE_NAME, stored | (asdict(report) if report else {}))


def unpack(folder: Path) -> RunOutcome | None:
    """The outcome that `pack` wrote, with the paths of the logs' copies."""

    def here(log: str | None) -> str | None:
        copy = folder / PureWindowsPath(log or "").name
        return str(copy) if copy.is_file() else log

    if not (stored := read_stored(folder / FILE_NAME)):
        return None
    if report := report_from(stored):
        tests = [replace(test, log=here(test.log)) for test in report.tests]
        problem = report.problem and replace(report.problem, log=here(report.problem.log))
        report = Report(tests, problem)
    failure = stored["failure"]
    if not (report or failure):
        message = "the device's woa sent a report that this one cannot read"
        fix = "Install one version on both machines. To see each one's:\nwoa --version"
        return RunOutcome(stored["fields"], failure=WoaError("other-version", message, fix))
    return RunOutcome(stored["fields"], report, failure and _failure(failure, here(failure["log"])))


def _failure_fields(failure: WoaError) -> dict[str, object]:
    message, fix = redact(failure.message), redact(failure.fix)
    common = {"id": failure.id, "code": failure.exit_code, "message": message, "fix": fix}
    if not isinstance(failure, StageFailed):
        return common | {"log": None}
    return common | {
        "stage": failure.stage,
        "first_error": redact(failure.first_error),
        "findings": list(map(asdict, failure.findings)),
        "log": str(failure.log),
    }


def _failure(stored: Mapping[str, Any], log: str | None) -> WoaError:
    if stored["code"] == Interrupted.exit_code:
        return Interrupted()
    kind = UsageError if stored["code"] == UsageError.exit_code else WoaError
    error = kind(stored.get("id", "remote-failure"), stored["message"], stored["fix"])
    if log is None:
        return error
    findings = [Finding(**finding) for finding in stored["findings"]]
    return StageFailed(stored["stage"], error, stored["first_error"], findings, Path(log))
