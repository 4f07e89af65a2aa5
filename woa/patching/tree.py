"""The staged copy of a tree: only the files that a patch names, held in memory."""

import copy
import os
import stat
from pathlib import Path

from woa.patching.model import EXECUTABLE, LINK, REGULAR, Blob, FileConflict
from woa.patching.names import objection
from woa.system.files import walk
from woa.system.links import is_link


def folders_of(name: str) -> list[str]:
    """The folders on the way to `name`, outermost first."""
    return [name[:index] for index, letter in enumerate(name) if letter == "/"]


def load(path: Path) -> Blob | None:
    """The file or link at `path`. A folder counts as nothing."""
    try:
        mode = path.lstat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    if is_link(path):
        return Blob(os.fsencode(os.readlink(path)), LINK)
    if stat.S_ISDIR(mode):
        return None
    if not stat.S_ISREG(mode):
        raise FileConflict("is neither a file nor a link")
    runs = mode & stat.S_IXUSR and os.name != "nt"
    return Blob(path.read_bytes(), EXECUTABLE if runs else REGULAR)


class Tree:
    """A folder with edits that are not written yet.

    `edits` maps a name to what it will hold, or None for a file to delete.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self.edits: dict[str, Blob | None] = {}
        self._originals: dict[str, Blob | None] = {}
        self._listings: dict[Path, set[str]] = {}

    def fork(self) -> "Tree":
        fork = copy.copy(self)
        fork.edits = dict(self.edits)
        return fork

    def read(self, name: str) -> Blob | None:
        return self.edits[name] if name in self.edits else self.original(name)

    def write(self, name: str, content: Blob | None) -> None:
        self.edits[name] = content
        if content == self.original(name):
            del self.edits[name]

    def original(self, name: str) -> Blob | None:
        """What is on disk under exactly this name, with no link on the way to it."""
        if name not in self._originals:
            if reason := objection(name):
                raise FileConflict(reason)
            path = self.root / name
            try:
                there = self.reaches(name) and path.name in self._listing(path.parent)
                self._originals[name] = load(path) if there else None
            except OSError as error:
                raise FileConflict(f"cannot be read: {error.strerror}") from error
        return self._originals[name]

    def reaches(self, name: str) -> bool:
        """Whether real folders lead to `name` on disk."""
        paths = (self.root / folder for folder in folders_of(name))
        return all(os.path.isdir(path) and not is_link(path) for path in paths)

    def edited_folders(self) -> set[str]:
        names = (name for name, content in self.edits.items() if content)
        return {folder for name in names for folder in folders_of(name)}

    def check_folders(self, name: str) -> None:
        for folder in folders_of(name):
            content = self.read(folder)
            link = folder not in self.edits and is_link(self.root / folder)
            if link or content:
                kind = "link" if link or (content and content.mode == LINK) else "file"
                raise FileConflict(f"lies beyond the {kind} {folder}")

    def check_room(self, name: str) -> None:
        """Check that neither a folder nor a namesake is in the way of a new file."""
        self.check_folders(name)
        path = self.root / name
        if self.original(name) or not self.reaches(name) or not os.path.lexists(path):
            return
        if path.is_dir() and not is_link(path):
            rivals = walk(path)
        else:
            # The file system ignores letter case, or knows the file by a short name too.
            others = path.parent.iterdir()
            rivals = (other for other in others if os.path.samestat(path.lstat(), other.lstat()))
        for rival in (other.relative_to(self.root).as_posix() for other in rivals):
            if self.edits.get(rival, True):
                raise FileConflict(f"cannot be made, as {rival} is in the way")

    def _listing(self, folder: Path) -> set[str]:
        if folder not in self._listings:
            self._listings[folder] = set(os.listdir(folder))
        return self._listings[folder]
