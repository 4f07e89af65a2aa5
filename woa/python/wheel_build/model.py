"""What a caller asks of `woa wheel build`, and what comes of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from woa.errors import Finding, UsageError
from woa.python.model import BuildOptions
from woa.reports.report import CaseResult, Report, Status
from woa.system.advice import about_path

_LONGEST_TIMEOUT = 1_000_000


@dataclass(frozen=True, kw_only=True)
class WheelBuildRequest:
    """What to build. These settings go before those of the project's [tool.cibuildwheel]."""

    source: Path
    out: Path
    versions: Sequence[str] = ()
    roots: Sequence[Path] = ()
    build: BuildOptions = field(default_factory=BuildOptions)
    test: bool = True
    test_command: str | None = None
    test_requires: Sequence[str] = ()
    test_timeout: float = 3600
    device: str | None = None
    find_links: Sequence[Path] = ()
    jobs: int | None = None
    junit: Path | None = None
    pins: Path | None = None
    require_pins: bool = False
    offline: bool = False
    remote_cache: str = ""

    def check(self) -> None:
        """Refuse now what would otherwise fail after the builds."""
        if not self.source.exists():
            fix = about_path(self.source)
            raise UsageError("no-such-file", f"there is no {self.source}", fix)
        made = [self.out, *([self.junit.parent] if self.junit else [])]
        nearest = [next(filter(Path.exists, [it, *it.absolute().parents])) for it in made]
        for folder in [*nearest, *self.find_links, *self.build.libraries]:
            if not folder.is_dir():
                raise UsageError(
                    "not-a-folder", f"{folder} is not a folder", about_path(folder, "folder")
                )
        if self.junit and self.junit.is_dir():
            raise UsageError("bad-option", f"{self.junit} is a folder", "Give --junit a file.")
        if not 0 < self.test_timeout <= _LONGEST_TIMEOUT:
            fix = f"Give seconds, above 0 and up to {_LONGEST_TIMEOUT:,}."
            raise UsageError("bad-option", f"--test-timeout is {self.test_timeout:g}", fix)
        if self.test_command is not None and not (self.test and self.test_command.strip()):
            message = "--test-command is empty, or comes with --no-test"
            raise UsageError("bad-option", message, "Leave one of them out.")


@dataclass(frozen=True, kw_only=True)
class VersionResult:
    """What came of one version of Python.

    The status `skipped` is that of a wheel which no test was asked for. `summary` is the last line
    that the tests printed, and `excerpt` the lines that say most about their failure.
    """

    python: str
    status: Status
    wheel: str | None = None
    path: Path | None = None
    manifest: Path | None = None
    summary: str = ""
    seconds: float = 0
    log: Path | None = None
    problem: Finding | None = None
    excerpt: Sequence[str] = ()


def as_report(results: Sequence[VersionResult]) -> Report:
    return Report(
        [
            CaseResult(
                f"Python {result.python}",
                result.status,
                seconds=result.seconds,
                log=str(result.log) if result.log else None,
                first_error=result.problem.message if result.problem else result.summary,
            )
            for result in results
        ]
    )
