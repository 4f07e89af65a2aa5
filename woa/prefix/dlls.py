"""Puts beside a folder's programs the DLLs that they need, as Windows looks nowhere else."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from woa.engine.folders import Files
from woa.formats.pe import DamagedBinary, Image, open_binary

_LIBRARIES = (".dll", ".pyd")


def with_dlls(own: Files, used: Files) -> dict[str, Path]:
    """The project's files, and those DLLs of its own or of `used` that they import."""
    at_hand = _dlls(used) | _dlls(own)
    files = dict(own)
    taken = {name.lower() for name in own}
    programs = {_folder(name) for name in own if name.lower().endswith(".exe")}

    def add(dll: Path, folder: PurePosixPath) -> None:
        name = str(folder / dll.name)
        if name.lower() not in taken:
            taken.add(name.lower())
            files[name] = dll

    for name, path in own.items():
        if name.lower().endswith(".exe"):
            for dll in needed_by(path, at_hand, set()):
                add(dll, _folder(name))
        elif name.lower().endswith(_LIBRARIES):
            # Any of the programs may load it as a plug-in.
            for dll in needed_by(path, at_hand, set()):
                for folder in programs or [_folder(name)]:
                    add(dll, folder)
    return files


def needed_by(binary: Path, at_hand: Mapping[str, Path], seen: set[str]) -> Iterator[Path]:
    """The DLLs that a binary imports, directly or not, of those at hand by lower-case name."""
    for name in map(str.lower, _imports(binary)):
        if name in at_hand and name not in seen:
            seen.add(name)
            yield at_hand[name]
            yield from needed_by(at_hand[name], at_hand, seen)


def _imports(binary: Path) -> list[str]:
    # The audit reports a damaged file.
    with suppress(DamagedBinary), open_binary(binary) as read:
        if image := Image.find(read):
            return image.imports() + image.delayed_imports()
    return []


def _dlls(files: Files) -> dict[str, Path]:
    return {path.name.lower(): path for path in files.values() if path.suffix.lower() == ".dll"}


def _folder(name: str) -> PurePosixPath:
    return PurePosixPath(name).parent
