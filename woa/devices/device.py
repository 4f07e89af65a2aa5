"""What every device offers."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Protocol

from woa.errors import CommandTimeout, UsageError, WoaError
from woa.system.echo import echo
from woa.system.process import Argv, Command, Result

# A test's log has a line that starts with this if its device was lost.
LOST_MARKER = "woa-device-lost:"


class DeviceLost(WoaError):
    """The device could not be reached, or went away. That says nothing about the program."""

    def __init__(self, message: str, fix: str = "") -> None:
        super().__init__("device-lost", message, fix)


def log_says_device_lost(log: str) -> bool:
    """Whether a test that did not pass has its device to blame."""
    return any(line.startswith(LOST_MARKER) for line in log.splitlines())


def timed_out(program: str, seconds: float | None) -> CommandTimeout:
    return CommandTimeout(f"{program} timed out, and was stopped after {seconds:g} s", 1)


def echo_command(argv: Sequence[object], device: str) -> None:
    """Show under -v a command that woa's launcher starts, as `run` shows one of this machine."""
    echo(f"$ {Command(list(map(str, argv)))}  # on {device}")


def with_output(message: str, output: str) -> str:
    """A message, then the last lines that a tool printed."""
    return "\n  | ".join([message, *[line for line in output.splitlines() if line.strip()][-6:]])


@dataclass(frozen=True)
class Launch:
    """A program to run. Every path is this machine's, and absolute.

    A `Path` in `env` reaches the program as the device's name for it. A device that cannot see
    this machine's files is sent `data`, and sends back those paths of `env` that are in `results`.
    DLLs are looked for in `dll_folders` before PATH.
    `installed` is the device's own copy of `program`, from `keep`. That copy runs where it lies,
    with its folder first on PATH.
    With `sync`, absolute paths among the arguments lead to the same files there, and what the
    program writes to those or below `cwd` comes back.
    """

    program: Path
    arguments: Sequence[str] = ()
    cwd: Path = field(default_factory=Path.cwd)
    env: Mapping[str, str | Path] = field(default_factory=dict)
    data: Sequence[Path] = ()
    results: Sequence[Path] = ()
    timeout: float | None = None
    dll_folders: Sequence[Path] = ()
    installed: PurePath | None = None
    sync: bool = False


@dataclass(frozen=True)
class ProgramExit:
    """How a program ended: Windows' whole exit code, and the cause of a crash or failed start."""

    status: int
    problem: WoaError | None = None
    aborted: bool = False  # It ended in abort(), whose exit code looks like any other.


class Device(Protocol):
    """A place where the target's programs run. Making one has no side effects.

    A path on the device is absolute there, as `scratch` gives it. Any method may raise DeviceLost.
    """

    name: str
    is_windows: bool = True
    has_python: bool = True  # of its own, which `find_python` looks for

    def prepare(self) -> None:
        """Do the slow part of a first run now. The device stays ready until this process ends."""

    def can_run(self, arch: str) -> bool:
        """Whether programs for `arch` may run here, as far as is known without connecting."""

    def run(self, launch: Launch) -> ProgramExit:
        """Run one of this machine's programs, on woa's own three streams.

        A timeout or Ctrl-C ends its children too. A file that cannot run raises UsageError.
        """

    def execute(
        self,
        argv: Argv,
        *,
        cwd: PurePath | None = None,
        env: Mapping[str, str] | None = None,
        on_line: Callable[[str], None] | None = None,
        timeout: float | None = None,
        check: bool = True,
    ) -> Result:
        """Run one of the device's own programs, with no shell and no input.

        `env` adds variables. `on_line` hears both streams; without it, the result has the output.
        """

    def send(self, local: Path, remote: PurePath) -> None:
        """Copy a file, or a folder's contents, to the device."""

    def fetch(self, remote: PurePath, local: Path) -> None:
        """Copy a file, or a folder's files, from the device."""

    def scratch(self) -> AbstractContextManager[PurePath]:
        """An empty folder on the device, which is deleted afterwards."""

    def shared_path(self, path: Path) -> PurePath | None:
        """The device's name for one of this machine's paths, or None if it cannot see them."""

    def keep(self, folder: Path) -> PurePath:
        """The device's name for a folder, which is sent once if the device cannot see it.

        Other contents must come under another folder name. A copy lasts while it is used weekly.
        """

    def clean(self) -> int:
        """Remove all that woa has sent to the device, and count the files and folders."""
        raise UsageError(
            "wrong-device",
            f"woa sends no files to the {self.name} device",
            "Name an SSH device:\nwoa device clean --device ssh://USER@HOST",
        )

    def require_python(self, purpose: str) -> None:
        """Refuse, without connecting, if the device cannot have the target's Python."""
        return

    def find_python(self, platform: str, version: str, own: PurePath) -> Argv:
        """The command for a Python of that wheel platform and version. `own` is this machine's."""

    def bazel_test_flags(self) -> list[str]:
        """What makes `bazel test` run cross-built tests here. This touches nothing."""
