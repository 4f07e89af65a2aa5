"""Turns whatever stopped a stage into its cause."""

from contextlib import suppress
from pathlib import Path

from woa.engine.session import Session
from woa.errors import CommandError, Finding, WoaError, from_os_error
from woa.system.files import write_file
from woa.system.redact import redact


class ChecksFailed(WoaError):
    def __init__(self, errors: list[Finding]) -> None:
        super().__init__("checks-failed", "; ".join(error.id for error in errors))
        self.findings = errors


class StageFailed(WoaError):
    """The error that stopped a stage, with its first error line and its log."""

    def __init__(
        self, stage: str, cause: WoaError, first_error: str, findings: list[Finding], log: Path
    ) -> None:
        super().__init__(cause.id, cause.message, cause.fix)
        self.stage = stage
        self.cause = cause
        self.first_error = first_error
        self.findings = findings
        self.log = log


def explained(session: Session, error: WoaError | OSError) -> StageFailed:
    from woa.explain.diagnose import explain_log
    from woa.explain.disks import temp_folder, with_full_disk

    cause = error if isinstance(error, WoaError) else from_os_error(error)
    folders = [session.logs, Path(session.host.home.root), temp_folder()]
    if isinstance(cause, CommandError) and cause.log:
        explanation = explain_log(cause.log)
        last_words = cause.output.strip().rpartition("\n")[2]
        first_error = explanation.first_error or last_words or cause.message
        known = [finding for finding in explanation.findings if finding.id != "unknown"]
        known = with_full_disk(known, [*_working_folder(cause.log), *folders])
        return StageFailed(session.stage, cause, first_error, known, cause.log)
    findings = cause.findings if isinstance(cause, ChecksFailed) else []
    problems: list[Finding | WoaError] = [*findings] or [cause]
    lines = [f"error: {problem.message}\n  fix: {problem.fix}\n" for problem in problems]
    if isinstance(cause, CommandError):
        lines.append(cause.output)
    log = session.logs / f"{session.stage}-error.log"
    with suppress(OSError):  # The disk may be full.
        write_file(log, redact("".join(lines)).encode("utf-8", "replace"))
    if isinstance(error, CommandError | OSError):
        findings = with_full_disk(findings, folders)
    return StageFailed(session.stage, cause, problems[0].message, findings, log)


def _working_folder(log: Path) -> list[Path]:
    """The folder in which a command ran, if its log begins with that."""
    with log.open(encoding="utf-8", errors="replace") as file:
        heading = file.readline(4096).rstrip()
    return [Path(heading.removeprefix("# in "))] if heading.startswith("# in ") else []
