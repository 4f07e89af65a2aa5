"""Installs the wheel into a clean venv on the device, and runs the recipe's script there."""

import secrets
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath, PureWindowsPath

from woa.builders.bazel.results import first_error
from woa.devices.device import Device, DeviceLost
from woa.devices.ssh.device import Ssh
from woa.devices.ssh.python import pythons_on
from woa.devices.statuses import describe
from woa.errors import CommandError, UsageError, WoaError
from woa.jobs.session import Session
from woa.recipes.setup import Setup
from woa.reports.report import CaseResult, one_line
from woa.stages.python import wheelhouse
from woa.system.files import remove
from woa.system.process import Command
from woa.system.redact import redact

LABEL = "smoke"
_LINES_SHOWN = 5
_TITLES = ("making a clean venv", "installing the wheel", "running the smoke script")
_PLATFORM = "import sys, sysconfig; print(sysconfig.get_platform(), '%d.%d' % sys.version_info[:2])"
_DELETE = "import shutil, sys; shutil.rmtree(sys.argv[1], ignore_errors=True)"


def require_python(device: Device, what: str) -> None:
    if device.name == "emulator":
        raise WoaError(
            "no-python-on-device",
            f"the emulator has no ARM64 Python, so it cannot run {what}",
            "Use a Windows Arm machine: --device local there, or --device ssh://USER@HOST.",
        )


class Smoke:
    """`text` and `commands` are for a dry run."""

    def __init__(self, setup: Setup, device: Device) -> None:
        if not (setup.recipe.test.smoke and setup.recipe.hosts_of("audit")):
            raise UsageError(
                "no-tests",
                f"{setup.file} has no smoke script, or no wheel to try it on",
                'Add [test] smoke = "smoke.py", and [package].',
            )
        require_python(device, "the smoke script")
        self._setup, self._device = setup, device
        self._script = Path(setup.recipe.test.smoke)
        self._folder = setup.workspace / "smoke"
        self._links = [*setup.options.find_links, wheelhouse(setup)]
        self.text = (
            f"install the wheel in a clean venv on the device '{device.name}', "
            f"and run {self._script.name} there"
        )
        any_wheel = setup.workspace / "wheel" / "*.whl"
        self.commands = [] if isinstance(device, Ssh) else self._local_commands(any_wheel)

    def run(self, session: Session) -> CaseResult:
        start, wheel = time.monotonic(), Path(session.facts["wheel"])
        try:
            if isinstance(self._device, Ssh):
                said = self._run_there(session, self._device, wheel)
            else:
                said = self._run_here(session, wheel)
        except CommandError as error:
            if error.log is None:
                raise
            crash = describe(error.returncode)
            cause = f"Python {crash}" if crash else first_error(error.log)
            return CaseResult(LABEL, "failed", False, _since(start), str(error.log), cause)
        for line in said.strip().splitlines()[-_LINES_SHOWN:]:
            session.reporter.note(f"  | {one_line(line)}")
        return CaseResult(LABEL, "passed", seconds=_since(start))

    def _steps(
        self, python: Sequence[str], inner: PurePath, wheel: PurePath, links: Sequence[PurePath]
    ) -> list[list[str]]:
        """They run in a folder that holds the script. -I keeps out all but the venv's packages."""
        pip = ["-m", "pip", "install", "--disable-pip-version-check", "--no-input", "--no-compile"]
        pip += ["--prefer-binary", *(["--no-index"] if self._setup.options.offline else [])]
        return [
            [*python, "-I", "-m", "venv", "venv"],
            [str(inner), "-I", *pip, *(f"--find-links={link}" for link in links), str(wheel)],
            [str(inner), "-I", "--", self._script.name],
        ]

    def _local_commands(self, wheel: PurePath) -> list[Command]:
        setup = self._setup
        python = setup.program("python") if "python" in setup.tools else setup.host.python
        inner = "venv/Scripts/python.exe" if setup.host.is_windows else "venv/bin/python"
        steps = self._steps([str(python)], self._folder / inner, wheel, self._links)
        # Not the build's PATH: its tools hold DLLs that a user's machine would lack.
        return [Command(argv, self._folder, setup.environment_of([])) for argv in steps]

    def _run_here(self, session: Session, wheel: Path) -> str:
        folder = Path(self._folder)
        remove(folder)
        folder.mkdir()
        shutil.copyfile(self._script, folder / self._script.name)
        try:
            steps = zip(self._local_commands(wheel), _TITLES, strict=True)
            return [session.run(command, title) for command, title in steps][-1].output
        finally:
            with suppress(OSError), session.reporter.task("deleting the venv"):
                remove(folder)

    def _run_there(self, session: Session, device: Ssh, wheel: Path) -> str:
        python = self._python_on(device)
        folder = PureWindowsPath(".woa/runs", secrets.token_hex(4))
        for file in (wheel, self._script):
            device.send(file, str(folder / file.name))
        offered = [Path(link) for link in self._links if any(Path(link).glob("*.whl"))]
        for link in offered:
            device.send(link, str(folder / "links"))
        links = [PurePath("links")] if offered else []
        steps = self._steps(python, folder / "venv/Scripts/python.exe", PurePath(wheel.name), links)
        try:
            pairs = zip(steps, _TITLES, strict=True)
            return [_execute(session, device, argv, folder, title) for argv, title in pairs][-1]
        finally:
            with suppress(WoaError), session.reporter.task("deleting the venv"):
                device.execute([*python, "-I", "-c", _DELETE, str(folder)])

    def _python_on(self, device: Ssh) -> list[str]:
        recipe = self._setup.recipe
        wanted = f"{recipe.wheel_platform.replace('_', '-')} {recipe.python.version}".split()
        for python in pythons_on(device, recipe.python.version):
            try:
                answer = device.execute([*python, "-I", "-c", _PLATFORM]).text.split()
            except DeviceLost:
                raise
            except WoaError:
                continue
            if answer[: len(wanted)] == wanted:
                return python
        raise WoaError(
            "no-python-on-device",
            f"{device.name} has no Python for {' '.join(wanted)}",
            "Install one there and put it on PATH, or run woa's scripts\\bootstrap.ps1 there.",
        )


def _execute(
    session: Session, device: Ssh, argv: list[str], folder: PureWindowsPath, title: str
) -> str:
    log = session.new_log(title)
    with session.reporter.task(title), log.open("w", encoding="utf-8") as file:

        def record(line: str) -> None:
            print(redact(line), file=file)

        record(f"$ {Command(argv)}")
        try:
            return device.execute(argv, cwd=str(folder), on_line=record).text
        except CommandError as error:
            error.log = log
            raise


def _since(start: float) -> float:
    return round(time.monotonic() - start, 3)
