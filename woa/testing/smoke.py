"""Installs the wheel into a clean venv on the device, and runs the recipe's script there."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePath

from woa.builders.suite import Suite
from woa.devices.device import Device
from woa.engine.facts import FIXED_WHEEL
from woa.engine.session import Session
from woa.errors import UsageError
from woa.python.context import PythonContext
from woa.python.env.base import base_python
from woa.python.env.cache import python_scratch
from woa.python.env.command import venv_command
from woa.python.env.environment import PROGRAM, Packages, make_environment, on_device
from woa.python.interpreter import Interpreter, choose_interpreter
from woa.recipes.toolset import Toolset
from woa.stages.python.installer import wheel_folders
from woa.system.files import copy_file, link_or_copy, scratch_folder
from woa.system.pip import Venv, index_options, pip_install
from woa.system.process import Argv, Command
from woa.testing.request import TestRequest
from woa.testing.smoke_runner import SMOKE_STEP, Commands, run_smoke

_PACKAGES = (".whl", ".tar.gz", ".zip")
_LINKS = PurePath("links")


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
        return Suite(text, list(shown.values()), partial(run_smoke, device, _with_devices_python))
    version = request.python or (None if request.python_root else recipe.python.version)
    prepare = partial(
        _with_woas_python, choose_interpreter(version, request.python_root, toolset.pins)
    )
    shown = _script_command(toolset, folder / "venv" / PROGRAM, folder)
    return Suite(text, list(shown.values()), partial(run_smoke, device, prepare))


def _commands(
    toolset: Toolset, device: Device, python: Argv, folder: PurePath, wheel: str
) -> Commands:
    """The commands by their titles. -I keeps out all but the venv's packages."""
    venv = Venv(folder / "venv", device.is_windows)
    places = index_options([_LINKS], toolset.options.offline)
    steps: dict[str, Argv] = {
        "making a clean venv": venv_command([*python, "-I"], venv),
        "installing the wheel": pip_install([venv.python, "-I"], "--no-compile", *places, wheel),
    }
    commands = {title: Command(argv, folder) for title, argv in steps.items()}
    return commands | _script_command(toolset, venv.python, folder)


def _script_command(toolset: Toolset, python: PurePath, folder: PurePath) -> Commands:
    argv: Argv = [python, "-I", "--", Path(toolset.recipe.test.smoke).name]
    return {SMOKE_STEP: Command(argv, folder)}


@contextmanager
def _with_devices_python(device: Device, session: Session) -> Iterator[Commands]:
    toolset, recipe = session.toolset, session.toolset.recipe
    wheel = Path(session.facts[FIXED_WHEEL])
    own = toolset.program("python") if "python" in toolset.tools else toolset.host.python
    python = device.find_python(recipe.wheel_platform, recipe.python.version, own)
    with device.scratch() as folder:
        _send(toolset, wheel, device, folder)
        yield _commands(toolset, device, python, folder, wheel.name)


@contextmanager
def _with_woas_python(
    interpreter: Interpreter, device: Device, session: Session
) -> Iterator[Commands]:
    """The venv is made on this machine, as for `woa python`."""
    toolset, options = session.toolset, session.toolset.options
    context = PythonContext(
        toolset.host, toolset.pins, session.reporter, options.offline, options.require_pins
    )
    links = [Path(folder) for folder in wheel_folders(toolset) if Path(folder).is_dir()]
    wheel = session.facts[FIXED_WHEEL]
    packages, script = Packages([wheel], find_links=links), Path(toolset.recipe.test.smoke)
    with python_scratch(toolset.host.home) as folder:
        base = base_python(interpreter, context)
        make_environment(folder / "venv", base, packages, device, context)
        copy_file(script, folder / script.name)
        with on_device(folder, device) as there:
            yield _script_command(toolset, there / "venv" / PROGRAM, there)


def _send(toolset: Toolset, wheel: Path, device: Device, folder: PurePath) -> None:
    """Send the wheel, the script and the packages at hand, all in one go."""
    files = {PurePath(file.name): file for file in (wheel, Path(toolset.recipe.test.smoke))}
    for links in wheel_folders(toolset):
        for file in Path(links).glob("*"):
            if file.name.endswith(_PACKAGES) and file.is_file():
                files.setdefault(_LINKS / file.name, file)
    with scratch_folder(Path(toolset.workspace.root)) as staging:
        Path(staging, _LINKS).mkdir()
        for name, file in files.items():
            link_or_copy(file.resolve(), Path(staging, name))
        device.send(Path(staging), folder)
