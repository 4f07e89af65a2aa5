"""Writes a Windows venv without running any Windows program."""

from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Literal

from installer import install
from installer.destinations import SchemeDictionaryDestination
from installer.sources import WheelFile

from woa.errors import WoaError
from woa.python.context import PythonContext
from woa.python.env.base import BasePython
from woa.python.env.bytecode import compile_folder
from woa.system.files import link_or_copy
from woa.system.host import this_host
from woa.system.quoting import join
from woa.wheels.wheel import Wheel

# A console script finds Python beside itself, so the venv works wherever a device puts it.
_SHEBANG = r"<launcher_dir>\python.exe"
_LAUNCHERS: dict[str, Literal["win-arm64", "win-amd64"]] = {
    "arm64": "win-arm64",
    "x64": "win-amd64",
}


def make_venv(
    folder: Path, base: BasePython, home: PurePath, wheels: Sequence[Path], context: PythonContext
) -> None:
    """Fill `folder`. `home` is the device's name for the base's folder."""
    site, scripts = folder / "Lib/site-packages", folder / "Scripts"
    site.mkdir(parents=True)
    scripts.mkdir()
    with context.reporter.task("Making the environment", len(wheels)) as task:
        for done, wheel in enumerate(wheels):
            task.update(done)
            _unpack(wheel, folder, base.machine)
        if wheels:
            compile_folder(site, base.version, base.bytecode_pin, context)
    # Python itself, where venv would put a program that starts it: one process is twice as quick.
    for pattern in ("python.exe", "pythonw.exe", "*.dll", "Library/bin/*.dll"):
        for file in base.folder.glob(pattern):
            if not (scripts / file.name).exists():
                link_or_copy(file, scripts / file.name)
    version = base.version.removesuffix("t")
    settings = f"home = {home}\ninclude-system-site-packages = false\nversion = {version}\n"
    (folder / "pyvenv.cfg").write_text(settings, "utf-8")


def _unpack(wheel: Path, folder: Path, machine: str) -> None:
    with Wheel(wheel) as opened:
        project = opened.project
    places = {
        "purelib": folder / "Lib/site-packages",
        "platlib": folder / "Lib/site-packages",
        "headers": folder / "Include" / project,
        "scripts": folder / "Scripts",
        "data": folder,
    }
    destination = SchemeDictionaryDestination(
        {scheme: str(place) for scheme, place in places.items()},
        interpreter=_SHEBANG,
        script_kind=_LAUNCHERS[machine],
        overwrite_existing=True,  # The parts of a namespace package may share a file.
    )
    try:
        with WheelFile.open(wheel) as source:
            install(source, destination, {"INSTALLER": b"woa\n"})
    except OSError:
        raise
    except Exception as error:  # installer has no one kind of error for a damaged wheel.
        raise WoaError(
            "bad-wheel",
            f"cannot install {wheel.name}: {error}",
            f"Ask for another version of {project}. To see what is wrong with this one:\n"
            + join(["woa", "wheel", "audit", str(wheel)], this_host().shell),
        ) from error
