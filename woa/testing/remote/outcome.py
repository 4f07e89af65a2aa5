"""How a `woa test` ended, in a form that can travel back from a device."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import Any

from woa.errors import Finding, Interrupted, UsageError, WoaError
from woa.formats.stored import read_stored, write_stored
from woa.pipeline.failure import StageFailed
from woa.reports.report import Report, report_from
from woa.system.redact import redact

FILE_NAME = "ending.json"


@dataclass(frozen=True)
class RunOutcome:
    """`fields` are for --json. `failure` is what stopped the run, which no failed test does."""

    fields: dict[str, object] = field(default_factory=dict)
    report: Report | None = None
    failure: WoaError | None = None


def pack(ending: RunOutcome, folder: Path) -> None:
    """Put the logs that it names into `folder`, and then the ending itself."""
    report, failure = ending.report, ending.failure
    logs = [test.log for test in report.tests] if report else []
    logs += [report.problem.log] if report and report.problem else []
    logs += [str(failure.log)] if isinstance(failure, StageFailed) else []
    folder.mkdir(parents=True, exist_ok=True)
    for log in filter(None, logs):
        with suppress(OSError):
            shutil.copyfile(log, folder / Path(log).name)
    stored = {"fields": ending.fields, "failure": failure and _failure_fields(failure)}
    write_stored(folder / FILE_NAME, stored | (asdict(report) if report else {}))


def unpack(folder: Path) -> RunOutcome | None:
    """The ending that `pack` wrote, with the paths of the logs' copies."""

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
