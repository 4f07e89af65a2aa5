"""Offers woa's own pip and delvewheel in a build's venv, where a project's commands expect them."""

from importlib.metadata import distribution
from pathlib import Path

from installer.scripts import Script
from installer.utils import get_launcher_kind

from woa.system.files import copy_file, write_file

_FOLDER = "woa_host_tools"
_PACKAGES = ("pip", "delvewheel", "pefile")
_PROGRAMS = {
    "pip": "pip._internal.cli.main",
    "pip3": "pip._internal.cli.main",
    "delvewheel": "delvewheel.__main__",
}


def add_host_tools(site: Path, python: Path) -> None:
    """They come last on sys.path, so a version that the project installs takes their place."""
    for package in map(distribution, _PACKAGES):
        for file in package.files or ():
            is_code = file.parts[0] != ".." and not file.parts[0].endswith(".dist-info")
            if is_code and file.suffix != ".pyc":
                copy_file(Path(file.locate()), site / _FOLDER / file)
    write_file(site / f"{_FOLDER}.pth", f"{_FOLDER}\n")
    for name, module in _PROGRAMS.items():
        program, data = Script(name, module, "main", "console").generate(
            str(python), get_launcher_kind()
        )
        write_file(python.with_name(program), data, executable=True)
