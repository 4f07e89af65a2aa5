"""A Windows CPython's folder: its headers, and an import library made from its DLL."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePath

from woa.errors import UsageError, WoaError
from woa.formats.pe import DamagedBinary, exports_of
from woa.store.pins import Pins
from woa.store.store import Store
from woa.system.files import write_file
from woa.system.process import Command, run
from woa.system.text import read_text
from woa.wheelhouse.target import PythonTarget


@dataclass(frozen=True)
class WindowsPython:
    include: Path
    dll: Path

    @classmethod
    def inside(cls, root: Path, target: PythonTarget) -> "WindowsPython":
        fix = (
            f"Give --python-root the folder of a Windows CPython {target.version}, of any "
            f"architecture, with include/Python.h and {target.library}.dll. "
            "The embeddable package and a venv have no headers."
        )
        # NuGet's packages keep Python one level down.
        root = _entry(root, "tools") if (root / "tools/python.exe").is_file() else root
        include, dll = _entry(root, "include"), _entry(root, f"{target.library}.dll")
        if not all((include / name).is_file() for name in ("Python.h", "patchlevel.h")):
            raise UsageError("bad-python-root", f"{root} has no include/Python.h", fix)
        stated = re.search(r'define PY_VERSION\s+"(\d+\.\d+)', read_text(include / "patchlevel.h"))
        if stated and stated[1] != target.version:
            raise UsageError(
                "bad-python-root", f"{root} is Python {stated[1]}, not {target.version}", fix
            )
        if not dll.is_file():
            raise UsageError("bad-python-root", f"{root} has no {dll.name}", fix)
        return cls(include, dll)

    def import_library(self, dlltool: PurePath, folder: Path) -> Path:
        """Make one in `folder`. The DLL exports the same names on every architecture."""
        try:
            exports = exports_of(self.dll)
        except DamagedBinary as error:
            raise UsageError(
                "cannot-read", f"cannot read {self.dll}: {error}", "Install it again."
            ) from error
        names = [f"{export.name} DATA" if export.is_data else export.name for export in exports]
        listing, library = folder / "python.def", folder / f"{self.dll.stem.lower()}.lib"
        write_file(listing, "\n".join([f"LIBRARY {self.dll.name.lower()}", "EXPORTS", *names, ""]))
        run(Command([dlltool, "-d", listing, "-l", library]))
        return library


def pinned_root(target: PythonTarget, store: Store, pins: Pins) -> Path:
    try:
        return store.install([pins.find("python", target.host_name, target.version)])[0].root
    except WoaError as error:
        fix = f"Give --python-root the folder of any Windows CPython {target.version}."
        raise WoaError(error.id, error.message, f"{fix}\nOr: {error.fix}") from error


def _entry(folder: Path, name: str) -> Path:
    """A folder's entry in any letter case.

    A tree that was copied from Windows may spell its names in any case.
    """
    entries = sorted(folder.iterdir()) if folder.is_dir() else []
    return next((path for path in entries if path.name.lower() == name), folder / name)
