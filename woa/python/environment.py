"""A venv of the target's Python. It is made on this machine, and kept for the next run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath

from woa.advice import about_path
from woa.devices.device import Device
from woa.errors import UsageError
from woa.formats.stored import read_stored, write_stored
from woa.python.base import BasePython
from woa.python.cache import cache_path, cached_folder, digest, renew, scratch_folder
from woa.python.context import PythonContext
from woa.python.inputs import stamps_of, stamps_of_requirements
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

    The same request gets the same versions until one of its files changes, or `refresh`.
    """
    home, base_there = context.host.home, _base_on(device, base)
    asked = digest(
        base_there,
        list(packages.requirements),
        stamps_of_requirements(packages.requirements, packages.files),
        [list(stamps_of(folder.absolute())) for folder in packages.find_links],
    )
    answer = cache_path(home, f"request-{asked}.json")
    name = read_stored(answer).get("environment")
    if name and not refresh and (cache_path(home, name) / PROGRAM).is_file():
        renew(answer)
        renew(cache_path(home, name))
        return cache_path(home, name)
    with _wheels(base, packages, context) as wheels:
        from woa.python.venv import make_venv

        def fill(folder: Path) -> None:
            make_venv(folder, base, base_there, wheels, context)

        name = f"env-{digest(base_there, sorted(map(sha256_of, wheels)))}"
        folder = cached_folder(home, name, PROGRAM, fill, context.reporter)
    write_stored(answer, {"environment": name})
    return folder


def make_environment(
    folder: Path, base: BasePython, packages: Packages, device: Device, context: PythonContext
) -> None:
    """Make an environment that is for one use, in a folder of the caller's."""
    from woa.python.venv import make_venv

    base_there = _base_on(device, base)
    with _wheels(base, packages, context) as wheels:
        make_venv(folder, base, base_there, wheels, context)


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


@contextmanager
def _wheels(base: BasePython, packages: Packages, context: PythonContext) -> Iterator[list[Path]]:
    """A wheel of each package and of all that it needs. Those that nobody publishes are built."""
    if not (packages.requirements or packages.files):
        yield []
        return
    from woa.wheelhouse.fill import fill_wheelhouse
    from woa.wheelhouse.model import WheelhouseRequest

    with scratch_folder(context.host.home) as out:
        request = WheelhouseRequest(
            requirements=packages.requirements,
            requirement_files=packages.files,
            python=base.version,
            platform=base.platform,
            python_root=base.folder,
            out=out,
            find_links=packages.find_links,
            offline=context.offline,
        )
        store = context.store()
        result = fill_wheelhouse(request, context.host, store, context.pins, context.reporter)
        result.raise_failures()
        yield [wheel.path for wheel in result.wheels]
