"""A venv of the target's Python. It is made on this machine, and kept for the next run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath

from woa.devices.device import Device
from woa.errors import UsageError
from woa.python.context import PythonContext
from woa.python.env.base import BasePython
from woa.python.env.cache import cached_folder, digest, python_scratch
from woa.python.model import Provided, WheelhouseRequest
from woa.system.advice import about_path
from woa.system.files import sha256_of

PROGRAM = "Scripts/python.exe"


@dataclass(frozen=True)
class Packages:
    """What an environment holds: requirements, files of them, and folders to look in first."""

    requirements: Sequence[str] = ()
    files: Sequence[Path] = ()
    find_links: Sequence[Path] = ()

    def check(self) -> None:
        for path in (*self.files, *self.find_links):
            if not path.exists():
                raise UsageError("no-such-file", f"there is no {path}", about_path(path))


def kept_environment(
    base: BasePython, packages: Packages, device: Device, context: PythonContext, refresh: bool
) -> Path:
    """The environment's folder on this machine.

    The same request gets the same versions until something that it reads changes, or `refresh`.
    """
    base_there = _base_on(device, base)
    if not (packages.requirements or packages.files):
        return _environment_of([], base, base_there, context)
    from woa.python.env.request import environment_for

    def make() -> tuple[Path, list[str]]:
        with _wheels(base, packages, context) as wheels:
            folder = _environment_of([wheel.path for wheel in wheels], base, base_there, context)
            return folder, [path for wheel in wheels for path in wheel.reads]

    request = _request(base, packages, Path(context.host.home.python), context)
    return environment_for(request, base_there, make, PROGRAM, context, refresh)


def _environment_of(
    wheels: Sequence[Path], base: BasePython, base_there: PurePath, context: PythonContext
) -> Path:
    def fill(folder: Path) -> None:
        from woa.python.env.venv import make_venv

        make_venv(folder, base, base_there, wheels, context)

    name = f"env-{digest(base_there, sorted(map(sha256_of, wheels)))}"
    return cached_folder(context.host.home, name, PROGRAM, fill, context.reporter)


def make_environment(
    folder: Path, base: BasePython, packages: Packages, device: Device, context: PythonContext
) -> None:
    """Make an environment that is for one use, in a folder of the caller's."""
    from woa.python.env.venv import make_venv

    base_there = _base_on(device, base)
    with _wheels(base, packages, context) as wheels:
        make_venv(folder, base, base_there, [wheel.path for wheel in wheels], context)


@contextmanager
def on_device(folder: Path, device: Device) -> Iterator[PurePath]:
    """The device's name for a folder. One that cannot see it has a copy for that long."""
    if shared := device.shared_path(folder):
        yield shared
        return
    with device.scratch() as scratch:
        device.send(folder, scratch)
        yield scratch


def check_device(device: Device, machine: str) -> None:
    if not device.can_run(machine):
        raise UsageError(
            "wrong-machine",
            f"the {device.name} device cannot run a Python for {machine}",
            "Use an ARM64 Python, on the emulator or on a Windows Arm machine.",
        )


def _base_on(device: Device, base: BasePython) -> PurePath:
    check_device(device, base.machine)
    return device.keep(base.folder)


def _request(
    base: BasePython, packages: Packages, out: Path, context: PythonContext
) -> WheelhouseRequest:
    return WheelhouseRequest(
        requirements=packages.requirements,
        requirement_files=packages.files,
        python=base.version,
        platform=base.platform,
        python_root=base.folder,
        out=out,
        find_links=packages.find_links,
        offline=context.offline,
    )


@contextmanager
def _wheels(
    base: BasePython, packages: Packages, context: PythonContext
) -> Iterator[list[Provided]]:
    """A wheel of each package and of all that it needs. Those that nobody publishes are built."""
    from woa.engine.delivery.files import FolderRecord
    from woa.python.wheelhouse.fill import fill_wheelhouse

    host, store = context.host, context.store()
    with python_scratch(host.home) as out:
        try:
            request = _request(base, packages, out, context)
            result = fill_wheelhouse(request, host, store, context.pins, context.reporter)
        finally:
            FolderRecord(host.home, out).forget()
        result.raise_failures()
        yield result.wheels
