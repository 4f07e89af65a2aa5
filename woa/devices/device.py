"""What every device offers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from woa.errors import CommandTimeout, WoaError

# A Bazel test's log has a line that starts with this if its device was lost.
LOST_MARKER = "woa-device-lost:"


class DeviceLost(WoaError):
    """The device could not be reached, or went away. That says nothing about the program."""

    def __init__(self, message: str, fix: str = "") -> None:
        super().__init__("device-lost", message, fix)


def log_says_device_lost(log: str) -> bool:
    """Whether a Bazel test that did not pass has its device to blame."""
    return any(line.startswith(LOST_MARKER) for line in log.splitlines())


def timed_out(program: str, seconds: float | None) -> CommandTimeout:
    return CommandTimeout(f"{program} timed out, and was stopped after {seconds:g} s", 1)


def with_output(message: str, output: str) -> str:
    """A message, then the last lines that a tool printed."""
    return "\n  | ".join([message, *[line for line in output.splitlines() if line.strip()][-6:]])


@dataclass(frozen=True)
class Launch:
    """A program to run. Every path is this machine's, and absolute.

    A `Path` in `env` reaches the program as the device's name for it. A device that cannot see
    this machine's files is sent `data`, and sends back those paths of `env` that are in `results`.
    """

    program: Path
    arguments: Sequence[str] = ()
    cwd: Path = field(default_factory=Path.cwd)
    env: Mapping[str, str | Path] = field(default_factory=dict)
    data: Sequence[Path] = ()
    results: Sequence[Path] = ()
    timeout: float | None = None


@dataclass(frozen=True)
class ProgramExit:
    """`status` is Windows' whole exit code. `problem` explains a crash or a failure to load."""

    status: int
    problem: WoaError | None = None


class Device(ABC):
    """A place where ARM64 Windows programs run. Making one has no side effects."""

    name: str

    @abstractmethod
    def prepare(self) -> None:
        """Do the slow part of a first run now. The device stays ready until this process ends."""

    @abstractmethod
    def run(self, launch: Launch) -> ProgramExit:
        """Run a program on woa's own three streams. A timeout or Ctrl-C ends its children too.

        Raises UsageError if the device cannot run such a file, CommandTimeout, or DeviceLost.
        """

    @abstractmethod
    def bazel_test_flags(self) -> list[str]:
        """What makes `bazel test` run cross-built tests here. This touches nothing."""
