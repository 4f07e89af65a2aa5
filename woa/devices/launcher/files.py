"""Lists the files and folders that go to a device."""

from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath, PureWindowsPath

from woa.errors import UsageError
from woa.system.windows_names import is_reserved

_MOST_FILES = 100_000


def contents(
    root: Path, paths: Sequence[Path], place: PureWindowsPath
) -> tuple[dict[PureWindowsPath, Path], list[PureWindowsPath]]:
    """The files and the folders in `paths`, as they lie when `root` is put at `place`."""
    files: dict[PureWindowsPath, Path] = {}
    folders = []
    for path in (found for top in paths for found in _walk(top, frozenset())):
        target = joined(place, path.relative_to(root))
        if path.is_dir():
            folders.append(target)
        elif files.setdefault(target, path) != path:
            raise UsageError(
                "name-collision",
                f"{files[target]} and {path} are the same file to Windows",
                "Rename one of them.",
            )
        if len(files) + len(folders) > _MOST_FILES:
            raise UsageError(
                "too-large",
                f"there are over {_MOST_FILES:,} files to send",
                "Give --send only the folders that the program reads, or pack them in one file.",
            )
    return files, folders


def _walk(path: Path, above: frozenset[Path]) -> Iterator[Path]:
    """A path and all below it. Runfiles are links, so this follows all that do not lead up."""
    if path.is_file():
        yield path
    elif path.is_dir():
        real = path.resolve()
        if any(folder.is_relative_to(real) for folder in above):
            return
        yield path
        for child in sorted(path.iterdir()):
            yield from _walk(child, above | {real})


def joined(place: PureWindowsPath, relative: PurePath) -> PureWindowsPath:
    if any(map(is_reserved, relative.parts)):
        raise UsageError(
            "name-reserved",
            f"Windows does not allow the name {str(relative)!r}",
            'Rename it. Windows refuses < > : " | ? *, a last dot or space, and names like NUL.',
        )
    return place.joinpath(*relative.parts)
