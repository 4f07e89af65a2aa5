"""A Windows CPython's folder: its headers, and an import library made from its DLL."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePath

from woa.errors import UsageError, WoaError
from woa.formats.pe import DamagedBinary, exports_of
from woa.python.target import PythonTarget
from woa.store.pins import Pins
from woa.store.store import Store
from woa.system.files import write_file
from woa.system.process import Command, run
from woa.system.text import read_text

_VERSION = re.compile(r'define PY_VERSION\s+"(\d+\.\d+)(\.\d+)?')


@dataclass(frozen=True)
class WindowsPython:
    include: Path
    dll: Path

    @classmethod
    def inside(cls, root: Path, target: PythonTarget) -> "WindowsPython":
        fix = (
            f"Give --python-root the folder of a Windows CPython {target.name}, of any "
            f"architecture, with include/Python.h and {target.library}.dll. "
            "The embeddable package and a venv have no headers."
        )
        root = _top(root)
        include, dll = _entry(root, "include"), _entry(root, f"{target.library}.dll")
        if not all((include / name).is_file() for name in ("Python.h", "patchlevel.h")):
            raise UsageError("bad-python-root", f"{root} has no include/Python.h", fix)
        stated = _VERSION.search(read_text(include / "patchlevel.h"))
        if stated and stated[1] != target.version:
            raise UsageError(
                "bad-python-root", f"{root} is Python {stated[1]}, not {target.version}", fix
            )
        if not dll.is_file():
            raise UsageError("bad-python-root", f"{root} has no {dll.name}", fix)
        return cls(include, dll)

    def stable_dll(self, name: str) -> Path:
        """The DLL of a stable ABI: python3.dll or python3t.dll."""
        if (path := _entry(self.dll.parent, name)).is_file():
            return path
        raise UsageError(
            "bad-python-root",
            f"the project uses the stable ABI, and {self.dll.parent} has no {name}",
            "Give --python-root the folder of a whole Windows CPython.",
        )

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


def version_of(root: Path) -> str:
    """The version of the Python in a folder, such as 3.14.7, or 3.14.7t if only free-threaded."""
    root = _top(root)
    header = _entry(root, "include") / "patchlevel.h"
    stated = _VERSION.search(read_text(header)) if header.is_file() else None
    if stated is None:
        raise UsageError(
            "bad-python-root",
            f"{root} has no include/patchlevel.h to tell its version",
            "Give --python-root the folder of a Windows CPython. "
            "The embeddable package and a venv have no headers.",
        )
    library = f"python{stated[1].replace('.', '')}"
    usual, free_threaded = (_entry(root, f"{library}{flag}.dll").is_file() for flag in ("", "t"))
    return stated[1] + (stated[2] or "") + ("t" if free_threaded and not usual else "")


def pinned_root(target: PythonTarget, store: Store, pins: Pins) -> Path:
    name = "python-nogil" if target.free_threaded else "python"
    try:
        return store.install([pins.find(name, target.host_name, target.version)])[0].root
    except WoaError as error:
        fix = f"Give --python-root the folder of any Windows CPython {target.name}."
        raise WoaError(error.id, error.message, f"{fix}\nOr: {error.fix}") from error


def _top(root: Path) -> Path:
    """NuGet's packages keep Python one level down."""
    return _entry(root, "tools") if (root / "tools/python.exe").is_file() else root


def _entry(folder: Path, name: str) -> Path:
    """A folder's entry in any letter case.

    A tree that was copied from Windows may spell its names in any case.
    """
    entries = sorted(folder.iterdir()) if folder.is_dir() else []
    return next((path for path in entries if path.name.lower() == name), folder / name)
