"""Writes an archive's members into a folder, and nowhere else."""

import os
import posixpath
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from woa.system.files import link_or_copy
from woa.system.windows_names import is_reserved

_WINDOWS = os.name == "nt"
_MOST_HOPS = 40


class BadArchive(Exception):
    """The file is damaged, or holds what woa refuses to unpack."""


class UnsafeMember(BadArchive):
    def __init__(self, member: object) -> None:
        super().__init__(f"its member {str(member)!r} leads outside the folder it is unpacked to")


def safe_parts(name: str) -> list[str]:
    """A member's path. Either slash separates, so that every system refuses the same archives."""
    parts = _split(name)
    if _is_absolute(name) or ".." in parts or "\0" in name:
        raise UnsafeMember(name)
    if _WINDOWS and any(map(is_reserved, parts)):
        raise BadArchive(f"its member {name!r} has a name that Windows does not allow")
    return parts


class Destination:
    """The folder that is being filled.

    Symlinks are made last, by `finish`, so that nothing is ever written through one.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folders = {root}
        self._symlinks: dict[Path, str] = {}

    def folder(self, name: str) -> None:
        self._place(name).mkdir(exist_ok=True)

    def file(self, name: str, content: IO[bytes], mode: int) -> Path:
        path = self._place(name)
        with path.open("wb") as file:
            shutil.copyfileobj(content, file, 1 << 20)
        if mode & 0o111:
            path.chmod(0o755)
        return path

    def hard_link(self, name: str, target: str) -> None:
        source, path = self._root.joinpath(*safe_parts(target)), self._place(name)
        if source in self._symlinks:
            self._symlinks[path] = self._symlinks[source]
        elif not source.is_file():
            raise BadArchive(f"its member {name!r} is a link to {target!r}, which it lacks")
        elif source != path:
            path.unlink(missing_ok=True)
            link_or_copy(source, path)

    def symlink(self, name: str, target: str) -> None:
        path = self._place(name)
        if (
            path == self._root
            or _is_absolute(target)
            or self._reached(path, target).startswith("../")
        ):
            raise UnsafeMember(name)
        self._symlinks[path] = target

    def finish(self) -> None:
        for path in self._symlinks:
            if os.path.lexists(path):
                name = path.relative_to(self._root).as_posix()
                raise BadArchive(f"its member {name!r} is a link, and also a file or a folder")
        if _WINDOWS:
            self._copy_links()
        else:
            for path, target in self._symlinks.items():
                path.symlink_to(target)

    def _place(self, name: str) -> Path:
        path = self._root.joinpath(*safe_parts(name))
        if path != self._root and path.parent not in self._folders:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._folders.add(path.parent)
        return path

    def _reached(self, link: Path, target: str) -> str:
        """Where a link leads from the root if no other link is on the way, ending in a slash."""
        parts = [*link.parent.relative_to(self._root).parts, *_split(target)]
        return posixpath.normpath("/".join(parts)) + "/"

    def _copy_links(self) -> None:
        """Make copies in place of links.

        Symlinks take a privilege on Windows. One that dangles or loops is left out.
        """
        pending = {
            path: self._root / self._reached(path, target)
            for path, target in self._symlinks.items()
        }
        while ready := [
            path
            for path, source in pending.items()
            if source.exists() and not path.is_relative_to(source)
        ]:
            # Files first: a folder's copy must have them.
            for path in [path for path in ready if pending[path].is_file()] or ready:
                source = pending.pop(path)
                (shutil.copytree if source.is_dir() else link_or_copy)(source, path)


def check_links(root: Path) -> None:
    """Refuse a symlink that leaves `root` at any step, also by way of other links."""
    for link in _symlinks(root):
        name = link.relative_to(root)
        here, ahead, hops = root, list(name.parts), 0
        while ahead and hops < _MOST_HOPS:
            part = ahead.pop(0)
            if part == ".." and here == root:
                raise UnsafeMember(name.as_posix())
            here = here.parent if part == ".." else here / part
            if here.is_symlink():
                target = here.readlink()
                if target.anchor:
                    raise UnsafeMember(name.as_posix())
                here, ahead, hops = here.parent, [*target.parts, *ahead], hops + 1
        if ahead:
            raise BadArchive(f"its member {name.as_posix()!r} is a link that loops")


def _symlinks(folder: Path) -> Iterator[Path]:
    for entry in list(os.scandir(folder)):
        if entry.is_symlink():
            yield Path(entry.path)
        elif entry.is_dir():
            yield from _symlinks(Path(entry.path))


def _split(name: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]


def _is_absolute(name: str) -> bool:
    return bool(re.match(r"[/\\]|[A-Za-z]:", name))
