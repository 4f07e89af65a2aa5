"""What woa tells a user when something is wrong: what happened, and what to do next."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from woa.system.advice import about_os_error


class WoaError(Exception):
    """A failure of the work. Scripts match on `id`, so an id never changes."""

    exit_code = 1

    def __init__(self, id: str, message: str, fix: str = "") -> None:
        super().__init__(message)
        self.id = id
        self.message = message
        self.fix = fix

    def __str__(self) -> str:
        return self.message


class UsageError(WoaError):
    """Bad usage or unreadable input."""

    exit_code = 2


class CommandError(WoaError):
    """A child process failed. `output` is the end of what it printed; `log` holds all of it."""

    _ID = "command-failed"

    def __init__(
        self, message: str, returncode: int, output: str = "", log: Path | None = None
    ) -> None:
        super().__init__(self._ID, message)
        self.returncode = returncode
        self.output = output
        self.log = log


class CommandTimeout(CommandError):
    """A child process was stopped because it ran out of time."""

    _ID = "timed-out"


class Interrupted(WoaError):
    """The user pressed Ctrl-C."""

    exit_code = 130

    def __init__(self, fix: str = "") -> None:
        super().__init__("interrupted", "interrupted", fix)


@dataclass(frozen=True)
class Finding:
    """One problem that a check found. Scripts match on `id`, so an id never changes."""

    id: str
    severity: Literal["error", "warning"]
    message: str
    fix: str


def has_errors(findings: list[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def from_os_error(error: OSError) -> WoaError:
    place = f": {error.filename}" if error.filename else ""
    return WoaError("os-error", f"{error.strerror or error}{place}", about_os_error(error))


def fix_lines(fix: str) -> str:
    """A fix as it is shown below its problem."""
    return "\n  fix: " + fix.replace("\n", "\n       ") if fix else ""
