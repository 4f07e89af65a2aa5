"""woa's own copy of an interpreter, on which environments are based.

The copy has bytecode, and has none of the packages that the user's folder may hold.
"""

import os
import shutil
import stat
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from woa.errors import UsageError
from woa.formats.stored import read_stored, write_stored
from woa.python.context import PythonContext
from woa.python.env.cache import cached_folder, digest
from woa.python.interpreter import Interpreter, is_free_threaded, short_version
from woa.sources.tree import entries
from woa.store.pins import Pin
from woa.system.files import link_or_copy, remove
from woa.system.links import is_link

_RECEIPT = "woa.json"
# conda keeps the DLLs of its libraries in Library/bin.
_FOLDERS = ("DLLs", "Lib", "include", "libs", "tcl", "Library/bin")
_NOT_NEEDED = shutil.ignore_patterns("__pycache__", "site-packages", "*.pdb")
_PLATFORMS = {"arm64": "win_arm64", "x64": "win_amd64"}


@dataclass(frozen=True)
class BasePython:
    """The copy. `bytecode_pin` is a Python for this machine that can compile for it, if any."""

    folder: Path
    version: str
    machine: str
    bytecode_pin: Pin | None

    @property
    def platform(self) -> str:
        return _PLATFORMS[self.machine]


def base_python(interpreter: Interpreter, context: PythonContext) -> BasePython:
    source, twin = interpreter.source, context.bytecode_pin(interpreter)
    contents = (source.sha256 or source.urls) if isinstance(source, Pin) else _stamps_of(source)
    name = digest(interpreter.version, contents)
    fill = partial(_copy, interpreter, twin, context)
    folder = cached_folder(context.host.home, f"base-{name}", _RECEIPT, fill, context.reporter)
    receipt = read_stored(folder / _RECEIPT)
    return BasePython(folder, receipt["version"], receipt["machine"], twin)


def root_of(interpreter: Interpreter, context: PythonContext) -> Path:
    """The interpreter's whole folder. This installs a pinned one."""
    if isinstance(interpreter.source, Path):
        return interpreter.source
    return context.store().install([interpreter.source])[0].root


def _stamps_of(root: Path) -> list[tuple[str, int, int]]:
    """Each file's size and time. Its change time is of no use, as each hard link sets that."""

    def is_wanted(entry: os.DirEntry[str]) -> bool:
        is_skipped = entry.name in ("__pycache__", "site-packages") or entry.name[0] == "."
        return not (is_skipped and entry.is_dir(follow_symlinks=False))

    found = reversed(list(entries([root], is_wanted=is_wanted)))
    return [(path, it.st_size, it.st_mtime_ns) for path, it in found if stat.S_ISREG(it.st_mode)]


def _copy(interpreter: Interpreter, twin: Pin | None, context: PythonContext, folder: Path) -> None:
    from woa.formats.pe import machine_of
    from woa.python.env.bytecode import compile_folder
    from woa.python.root import WindowsPython, version_of
    from woa.python.target import PythonTarget

    root = root_of(interpreter, context)
    version = version_of(root).removesuffix("t") if interpreter.version else version_of(root)
    WindowsPython.inside(root, PythonTarget.parse(interpreter.version or version, "win_arm64"))
    if is_free_threaded(interpreter.version):
        version += "t"
    with context.reporter.task(f"Setting up Python {version}"):
        _link_files(root, folder)
        if is_free_threaded(version):
            _use_free_threaded_programs(folder, short_version(version))
        program = folder / "python.exe"
        machine = machine_of(program) if program.is_file() else None
        if machine not in _PLATFORMS or not (folder / "Lib/os.py").is_file():
            raise UsageError(
                "bad-python-root",
                f"{root} lacks a 64-bit python.exe, or the standard library in Lib",
                "Give --python-root the folder of a whole ARM64 Windows CPython.",
            )
        compile_folder(folder / "Lib", version, twin, context)
    write_stored(folder / _RECEIPT, {"version": version, "machine": machine})


def _link_files(root: Path, folder: Path) -> None:
    names = {path.name.lower(): path for path in sorted(root.iterdir(), reverse=True)}
    for name, path in names.items():
        if name.endswith((".exe", ".dll", ".txt")) and path.is_file():
            link_or_copy(path.resolve(), folder / name)
    for name in _FOLDERS:
        top, _, below = name.partition("/")
        source = root / name if (root / name).is_dir() else names.get(top.lower(), root) / below
        if top.lower() in names and source.is_dir():
            shutil.copytree(source, folder / name, ignore=_left_out, copy_function=_link)


def _left_out(folder: str, names: list[str]) -> set[str]:
    """What Python does not need, and links to a folder that the copy is already in."""
    way = [it.resolve() for it in (Path(folder), *Path(folder).parents)]
    links = (name for name in names if is_link(Path(folder, name)))
    loops = {name for name in links if Path(os.path.realpath(Path(folder, name))) in way}
    return _NOT_NEEDED(folder, names) | loops


def _link(source: str, target: str) -> None:
    link_or_copy(Path(source).resolve(), Path(target))


def _use_free_threaded_programs(folder: Path, version: str) -> None:
    """python.org's installer puts both builds in one folder, where python.exe has the GIL."""
    for name in ("python", "pythonw"):
        if (program := folder / f"{name}{version}.exe").is_file():
            remove(folder / f"{name}.exe")
            link_or_copy(program, folder / f"{name}.exe")
