"""Where a launch's files go on a device that cannot see this machine's."""

import os
from pathlib import Path, PureWindowsPath

from woa.devices import program
from woa.devices.device import Launch
from woa.devices.launcher.files import contents, joined
from woa.errors import UsageError
from woa.system.windows_names import is_reserved


class Layout:
    """The places of a launch's files.

    Below `folder`, "w" mirrors the smallest tree that holds the working folder and the data.
    So a relative path leads to the same file on both machines. `files` maps a place on the device
    to its file here, and `results` a place to where it goes back to. `unsent` are the folders
    that an argument names and that arrive empty.
    """

    def __init__(self, launch: Launch, folder: PureWindowsPath) -> None:
        self._launch = launch
        self._folder = folder
        named = {word: path for word in launch.arguments if launch.sync and (path := _named(word))}
        self._named = [*named.values(), *(_relative_folders(launch) if launch.sync else ())]
        data = [*launch.data, *(path for path in self._named if _travels(path, launch.cwd))]
        self._root = _common_folder([launch.cwd, *(path.parent for path in data + self._named)])
        self.mirror = folder / "w"
        self.cwd = self._mirrored(launch.cwd)
        self.files, self.folders = contents(self._root, data, self.mirror)
        self.unsent = [
            path
            for path in self._named
            if os.path.isdir(path) and self._mirrored(path) not in self.folders
        ]
        self.folders += [self.cwd, *(self._mirrored(path).parent for path in self._named)]
        self.folders += map(self._mirrored, self.unsent)
        self.arguments = [
            self._translated(word, named[word]) if word in named else word
            for word in launch.arguments
        ]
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

    def original(self, place: PureWindowsPath) -> Path | None:
        """This machine's copy of a file on the device."""
        installed = self._launch.installed
        if installed and place.is_relative_to(installed.parent):
            below = place.relative_to(installed.parent)
            return self._launch.program.parent.joinpath(*below.parts)
        return self.files.get(place)

    def way_back(self, name: PureWindowsPath) -> Path | None:
        """Where a file that the program wrote below `mirror` belongs, if it may come back."""
        file = self.files.get(self.mirror / name, self._root.joinpath(*name.parts))
        return file if any(map(file.is_relative_to, [self._launch.cwd, *self._named])) else None

    def _translated(self, word: str, path: Path) -> str:
        option, text = _split(word)
        return option + self._mirrored(path).as_posix() + ("/" if text.endswith("/") else "")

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
        return joined(self.mirror, path.relative_to(self._root))


def _split(word: str) -> tuple[str, str]:
    """An argument's "--option=", if it has one, and its value."""
    start = 0 if os.path.isabs(word) else word.find("=") + 1
    return word[:start], word[start:]


def _named(word: str) -> Path | None:
    """The file or folder, perhaps yet to be written, that an argument gives by an absolute path."""
    text = _split(word)[1]
    path = Path(os.path.normpath(text))
    # Windows' options look like /c, and /dev/null is no file to copy.
    if not path.is_absolute() or len(path.parts) < 3 or path.parts[1] in ("dev", "proc", "sys"):
        return None
    return path if os.path.isdir(path.parent) and not is_reserved(path.name) else None


def _relative_folders(launch: Launch) -> list[Path]:
    """The folders that arguments give by relative paths, and that travel."""
    texts = (text for word in launch.arguments if not os.path.isabs(text := _split(word)[1]))
    paths = (Path(os.path.normpath(launch.cwd / text)) for text in texts)
    return [path for path in paths if os.path.isdir(path) and _travels(path, launch.cwd)]


def _travels(path: Path, cwd: Path) -> bool:
    """Whether a named path is sent. A test that found its folder of cases empty might pass.

    A folder that holds the working folder, which a build is writing, or the user's home stays.
    """
    if not os.path.isdir(path):
        return os.path.isfile(path)
    held = [os.path.realpath(cwd), os.path.realpath(os.path.expanduser("~"))]
    return not any(Path(folder).is_relative_to(path.resolve()) for folder in held)


def _common_folder(folders: list[Path]) -> Path:
    try:
        return Path(os.path.commonpath(folders))
    except ValueError as error:
        raise UsageError(
            "other-drive",
            "files to send are on another drive than the working folder",
            "Copy them to its drive.",
        ) from error
