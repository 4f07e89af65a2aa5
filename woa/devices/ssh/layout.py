"""Where a launch's files go on a device that cannot see this machine's."""

import os
from pathlib import Path, PureWindowsPath

from woa.devices import program
from woa.devices.device import Launch
from woa.devices.launcher.files import contents, joined
from woa.errors import UsageError


class Layout:
    """The places of a launch's files.

    Below `folder`, "w" mirrors the smallest tree that holds the working folder and the data.
    So a relative path leads to the same file on both machines. `files` maps a place on the device
    to its file here, and `results` a place to where it goes back to.
    """

    def __init__(self, launch: Launch, folder: PureWindowsPath) -> None:
        self._folder = folder
        self._root = _common_folder([launch.cwd, *(path.parent for path in launch.data)])
        self.cwd = self._mirrored(launch.cwd)
        self.files, self.folders = contents(self._root, launch.data, folder / "w")
        self.folders.append(self.cwd)
        self.program = self._place_program(launch)
        self.results: dict[PureWindowsPath, Path] = {}
        paths = dict.fromkeys(value for value in launch.env.values() if isinstance(value, Path))
        places = {
            path: self._place(path, n, path in launch.results) for n, path in enumerate(paths)
        }
        self.env = {
            name: places[value].as_posix() if isinstance(value, Path) else value
            for name, value in launch.env.items()
        }

    def _place_program(self, launch: Launch) -> PureWindowsPath:
        if launch.installed:
            return PureWindowsPath(launch.installed)
        file = launch.program
        inside = file.is_relative_to(self._root)
        place = self._mirrored(file) if inside else joined(self._folder / "bin", Path(file.name))
        # A program among the data is Bazel's link into a folder that other actions are writing.
        folders = [file.parent] if place in self.files else [file.resolve().parent, file.parent]
        dlls = [dll for folder in folders for dll in program.dlls_in(folder)]
        dlls += [needed.file for needed in program.imports(launch) if needed.file]
        self.files |= {joined(place.parent, Path(dll.name)): dll for dll in dlls}
        # Windows adds .exe to a name that has no extension.
        place = place.with_suffix(place.suffix or ".exe")
        self.files[place] = file
        return place

    def _place(self, path: Path, number: int, is_result: bool) -> PureWindowsPath:
        if path.is_relative_to(self._root) and not is_result:
            return self._mirrored(path)
        place = self._folder / str(number)
        self.folders.append(place)
        if is_result:
            self.results[place] = path if path.is_dir() else path.parent
        return place if path.is_dir() else joined(place, Path(path.name))

    def _mirrored(self, path: Path) -> PureWindowsPath:
        return joined(self._folder / "w", path.relative_to(self._root))


def _common_folder(folders: list[Path]) -> Path:
    try:
        return Path(os.path.commonpath(folders))
    except ValueError as error:
        raise UsageError(
            "other-drive",
            "files to send are on another drive than the working folder",
            "Copy them to its drive.",
        ) from error
