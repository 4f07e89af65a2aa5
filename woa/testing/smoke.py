"""Installs the wheel into a clean venv on the device, and runs the recipe's script there."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath

from woa.builders.suite import TIMED_OUT, Suite, time_limit
from woa.devices.device import Device
from woa.devices.statuses import describe
from woa.errors import CommandError, CommandTimeout, UsageError
from woa.jobs.facts import FIXED_WHEEL
from woa.jobs.session import Session
from woa.python.base import base_python
from woa.python.cache import scratch_folder
from woa.python.context import PythonContext
from woa.python.environment import PROGRAM, Packages, make_environment, on_device
from woa.python.interpreter import Interpreter, choose_interpreter
from woa.recipes.toolset import Toolset
from woa.reports.logs import first_error
from woa.reports.report import CaseResult, Report, one_line
from woa.stages.python.installer import wheel_folders
from woa.system.files import copy_file, link_or_copy
from woa.system.pip import Venv, index_options, pip_install
from woa.system.process import Argv, Command
from woa.system.redact import redact
from woa.testing.request import TestRequest

LABEL = "smoke"
_LINES_SHOWN = 5
_PACKAGES = (".whl", ".tar.gz", ".zip")
_LINKS = PurePath("links")
_SCRIPT = "running the smoke script"

Commands = dict[str, Command]
Preparation = Callable[[Device, Session, Path], AbstractContextManager[Commands]]


def smoke_suite(toolset: Toolset, device: Device, request: TestRequest) -> Suite:
    recipe = toolset.recipe
    if not (recipe.test.smoke and recipe.hosts_of("audit")):
        raise UsageError(
            "no-tests",
            f"{toolset.workspace.file} has no smoke script, or no wheel to try it on",
            'Add [test] smoke = "smoke.py", and [package].',
        )
    text = (
        f"install the wheel in a clean venv on the device '{device.name}', "
        f"and run {Path(recipe.test.smoke).name} there"
    )
    folder = toolset.host.path("<scratch>")
    if device.has_python and not (request.python or request.python_root):
        shown = _commands(toolset, device, ["<python>"], folder, "*.whl")
        return Suite(text, list(shown.values()), partial(_run, device, _with_devices_python))
    version = request.python or (None if request.python_root else recipe.python.version)
    prepare = partial(
        _with_woas_python, choose_interpreter(version, request.python_root, toolset.pins)
    )
    shown = _script_command(toolset, folder / "venv" / PROGRAM, folder)
    return Suite(text, list(shown.values()), partial(_run, device, prepare))


def _commands(
    toolset: Toolset, device: Device, python: Argv, folder: PurePath, wheel: str
) -> Commands:
    """The commands by their titles. -I keeps out all but the venv's packages."""
    venv = Venv(folder / "venv", device.is_windows)
    places = index_options([_LINKS], toolset.options.offline)
    steps: dict[str, Argv] = {
        "making a clean venv": venv.creation([*python, "-I"]),
        "installing the wheel": pip_install([venv.python, "-I"], "--no-compile", *places, wheel),
    }
    commands = {title: Command(argv, folder) for title, argv in steps.items()}
    return commands | _script_command(toolset, venv.python, folder)


def _script_command(toolset: Toolset, python: PurePath, folder: PurePath) -> Commands:
    argv: Argv = [python, "-I", "--", Path(toolset.recipe.test.smoke).name]
    return {_SCRIPT: Command(argv, folder)}


@contextmanager
def _with_devices_python(device: Device, session: Session, wheel: Path) -> Iterator[Commands]:
    toolset, recipe = session.toolset, session.toolset.recipe
    own = toolset.program("python") if "python" in toolset.tools else toolset.host.python
    python = device.find_python(recipe.wheel_platform, recipe.python.version, own)
    with device.scratch() as folder:
        _send(toolset, wheel, device, folder)
        yield _commands(toolset, device, python, folder, wheel.name)


@contextmanager
def _with_woas_python(
    interpreter: Interpreter, device: Device, session: Session, wheel: Path
) -> Iterator[Commands]:
    """The venv is made on this machine, as for `woa python`."""
    toolset, options = session.toolset, session.toolset.options
    context = PythonContext(
        toolset.host, toolset.pins, session.reporter, options.offline, options.require_pins
    )
    links = [Path(folder) for folder in wheel_folders(toolset) if Path(folder).is_dir()]
    packages, script = Packages([str(wheel)], find_links=links), Path(toolset.recipe.test.smoke)
    with scratch_folder(toolset.host.home) as folder:
        base = base_python(interpreter, context)
        make_environment(folder / "venv", base, packages, device, context)
        copy_file(script, folder / script.name)
        with on_device(folder, device) as there:
            yield _script_command(toolset, there / "venv" / PROGRAM, there)


def _run(device: Device, prepare: Preparation, session: Session) -> Report:
    start, wheel = time.monotonic(), Path(session.facts[FIXED_WHEEL])
    with prepare(device, session, wheel) as commands:
        try:
            for title, command in commands.items():
                said = _execute(session, device, command, title)
        except CommandError as error:
            assert error.log
            result = CaseResult(LABEL, "failed", seconds=_since(start), log=str(error.log))
            if isinstance(error, CommandTimeout):
                return Report([replace(result, status="timed-out", first_error=TIMED_OUT)])
            crash = describe(error.returncode)
            cause = f"Python {crash}" if crash else first_error(error.log)
            return Report([replace(result, first_error=cause)])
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
    seconds = time_limit(session.toolset.recipe.test) if title == _SCRIPT else None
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
