"""Installs the wheel into a clean venv on the device, and runs the recipe's script there."""

import tempfile
import time
from functools import partial
from pathlib import Path, PurePath

from woa.builders.suite import Suite
from woa.devices.device import Device
from woa.devices.statuses import describe
from woa.errors import CommandError, UsageError
from woa.jobs.facts import FIXED_WHEEL
from woa.jobs.session import Session
from woa.recipes.toolset import Toolset
from woa.reports.logs import first_error
from woa.reports.report import CaseResult, Report, one_line
from woa.stages.python.installer import wheel_folders
from woa.system.files import link_or_copy
from woa.system.pip import Venv, index_options, pip_install
from woa.system.process import Argv, Command
from woa.system.redact import redact

LABEL = "smoke"
_LINES_SHOWN = 5
_PACKAGES = (".whl", ".tar.gz", ".zip")
_LINKS = PurePath("links")


def smoke_suite(toolset: Toolset, device: Device) -> Suite:
    recipe = toolset.recipe
    if not (recipe.test.smoke and recipe.hosts_of("audit")):
        raise UsageError(
            "no-tests",
            f"{toolset.workspace.file} has no smoke script, or no wheel to try it on",
            'Add [test] smoke = "smoke.py", and [package].',
        )
    device.require_python("the smoke script")
    text = (
        f"install the wheel in a clean venv on the device '{device.name}', "
        f"and run {Path(recipe.test.smoke).name} there"
    )
    folder = toolset.host.path("<scratch>")
    shown = _commands(toolset, device, ["<python>"], folder, "*.whl")
    return Suite(text, list(shown.values()), partial(_run, device))


def _commands(
    toolset: Toolset, device: Device, python: Argv, folder: PurePath, wheel: str
) -> dict[str, Command]:
    """The commands by their titles. -I keeps out all but the venv's packages."""
    venv = Venv(folder / "venv", device.is_windows)
    places = index_options([_LINKS], toolset.options.offline)
    steps: dict[str, Argv] = {
        "making a clean venv": venv.creation([*python, "-I"]),
        "installing the wheel": pip_install([venv.python, "-I"], "--no-compile", *places, wheel),
        "running the smoke script": [venv.python, "-I", "--", Path(toolset.recipe.test.smoke).name],
    }
    return {title: Command(argv, folder) for title, argv in steps.items()}


def _run(device: Device, session: Session) -> Report:
    toolset, recipe = session.toolset, session.toolset.recipe
    start, wheel = time.monotonic(), Path(session.facts[FIXED_WHEEL])
    own = toolset.program("python") if "python" in toolset.tools else toolset.host.python
    python = device.find_python(recipe.wheel_platform, recipe.python.version, own)
    with device.scratch() as folder:
        _send(toolset, wheel, device, folder)
        try:
            for title, command in _commands(toolset, device, python, folder, wheel.name).items():
                said = _execute(session, device, command, title)
        except CommandError as error:
            assert error.log
            crash = describe(error.returncode)
            cause = f"Python {crash}" if crash else first_error(error.log)
            return Report(
                [CaseResult(LABEL, "failed", False, _since(start), str(error.log), cause)]
            )
    for line in said[-_LINES_SHOWN:]:
        session.reporter.note(f"  | {one_line(line)}")
    return Report([CaseResult(LABEL, "passed", seconds=_since(start))])


def _send(toolset: Toolset, wheel: Path, device: Device, folder: PurePath) -> None:
    """Send the wheel, the script and the packages at hand, all in one go."""
    files = {PurePath(file.name): file for file in (wheel, Path(toolset.recipe.test.smoke))}
    for links in wheel_folders(toolset):
        for file in Path(links).glob("*"):
            if file.name.endswith(_PACKAGES) and file.is_file():
                files.setdefault(_LINKS / file.name, file)
    with tempfile.TemporaryDirectory(dir=toolset.workspace.root) as staging:
        Path(staging, _LINKS).mkdir()
        for name, file in files.items():
            link_or_copy(file.resolve(), Path(staging, name))
        device.send(Path(staging), folder)


def _execute(session: Session, device: Device, command: Command, title: str) -> list[str]:
    """Run a command on the device, with a log here. Returns the lines that it printed."""
    log, lines = session.new_log(title), []
    session.trace.commands.append(str(command))
    with session.reporter.task(title), log.open("w", encoding="utf-8") as file:

        def record(line: str) -> None:
            print(redact(line), file=file)
            if line.strip():
                lines.append(line)

        print(f"$ {command}", file=file)
        try:
            device.execute(command.argv, cwd=command.cwd, on_line=record)
        except CommandError as error:
            error.log = log
            raise
    return lines


def _since(start: float) -> float:
    return round(time.monotonic() - start, 3)
