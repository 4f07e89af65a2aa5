"""Copies a project's folder, so that builds leave nothing in it and can run side by side.

pip builds in the folder itself, where a backend sees every file, ignored by git or not. So the
copy has them all, but for the untracked ones that only work where they were made.
"""

import os
import re
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from woa.system.files import extended_length, link_or_copy
from woa.system.links import is_link, link_directory
from woa.wheelhouse.work_tree import WorkTree, borrow_repository

# CMake's cache names its own folder, and a Unix extension module is of no use in a Windows wheel.
_OF_THIS_MACHINE = re.compile(r"CMakeCache\.txt|.+\.(cpython-[\w-]+|abi3)\.so")
_BUILD_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "CMakeLists.txt", "meson.build")
_REACHES_UP = re.compile(rb"""(?<![.\w])\.\.(?=["'/\\\s)])|pardir|\.parent\.parent|\.parents\[""")
SHARED_FROM = 32 << 20


def copy_project(folder: Path, into: Path, skip: Iterable[Path]) -> Path:
    """Copy it to the new `into`, and return the copy of `folder`.

    A project that git tracks comes with the rest of its repository, as its version may depend on
    all of that. Of the paths in `skip`, only what git tracks is copied.
    """
    folder = folder.resolve()
    files = filter(Path.is_file, (folder / name for name in _BUILD_FILES))
    reaches_up = any(_REACHES_UP.search(file.read_bytes()) for file in files)
    tree = WorkTree.around(folder)
    if not (reaches_up or folder in tree.tracked):
        tree = WorkTree(folder)
    skipped = {path.resolve() for path in (into, *skip)} - {folder, *folder.parents}

    def is_wanted(path: Path) -> bool:
        if path.name == ".git" or folder.is_relative_to(path):
            return True
        if not (reaches_up or path.is_relative_to(folder)):
            return False
        # What the user cannot read, pip's build could not read either.
        is_readable = is_link(path) or os.access(extended_length(path), os.R_OK)
        is_leftover = _OF_THIS_MACHINE.fullmatch(path.name) or _is_environment(path)
        return is_readable and not (path in skipped or is_leftover)

    copier = _Copier(tree.top, into, is_wanted, tree.tracked)
    copier.copy()
    tree.refresh_index(into, copier.changed_links)
    return into / folder.relative_to(tree.top)


def clone(folder: Path, into: Path, is_wanted: Callable[[Path], bool] = lambda _: True) -> None:
    """Copy a folder of woa's own. The two share the files of `SHARED_FROM` bytes or more."""
    _Copier(folder.resolve(), into, is_wanted, shares=True).copy()


def _is_environment(path: Path) -> bool:
    """Whether it is a venv or a conda environment that works, as a template of one does not."""
    if is_link(path) or not any(
        os.path.exists(path / it) for it in ("pyvenv.cfg", "conda-meta/history")
    ):
        return False
    return any(
        os.path.lexists(path / it) for it in ("bin/python", "Scripts/python.exe", "python.exe")
    )


@dataclass
class _Copier:
    """Copies `top` to `into` without following links. What is `tracked` is always wanted."""

    top: Path
    into: Path
    is_wanted: Callable[[Path], bool]
    tracked: frozenset[Path] = frozenset()
    shares: bool = False
    changed_links: list[Path] = field(default_factory=list)

    def copy(self) -> None:
        waiting = [(self.top, True)]
        while waiting:
            folder, whole = waiting.pop()
            os.makedirs(extended_length(self._place_of(folder)), exist_ok=True)
            for path in (folder / name for name in os.listdir(extended_length(folder))):
                wanted = (whole or path.name == ".git") and self.is_wanted(path)
                if not (wanted or path in self.tracked):
                    continue
                if path.name == ".git" and borrow_repository(path, self._place_of(path)):
                    continue
                if is_link(Path(extended_length(path))):
                    self._link(path)
                elif os.path.isdir(extended_length(path)):
                    waiting.append((path, wanted))
                elif os.path.isfile(extended_length(path)):
                    self._file(path, self._place_of(path))

    def _place_of(self, path: Path) -> Path:
        return self.into / path.relative_to(self.top)

    def _file(self, path: Path, copy: Path) -> None:
        path, copy = Path(extended_length(path)), Path(extended_length(copy))
        copy.unlink(missing_ok=True)
        if self.shares and path.stat().st_size >= SHARED_FROM:
            link_or_copy(path, copy)
        else:
            shutil.copy2(path, copy)

    def _link(self, path: Path) -> None:
        """A link into the project leads into the copy, so that no write reaches the original."""
        copy, text, real = self._place_of(path), os.readlink(path), Path(os.path.realpath(path))
        if os.path.lexists(copy):
            return
        is_inside = real.is_relative_to(self.top)
        # Where a relative link leads depends on the links on its way.
        stays = not os.path.isabs(text) and all(
            Path(os.path.realpath(path.parent / step)).is_relative_to(self.top)
            for step in (Path(text), *Path(text).parents)
        )
        if os.path.islink(path) and (stays or not os.path.exists(path)):
            os.symlink(text, copy, os.path.isdir(path))
            return
        self.changed_links.append(path)
        if os.path.isfile(real):
            self._file(real, copy)
        elif is_inside and os.path.islink(path):
            os.symlink(os.path.relpath(real, path.parent), copy, True)
        elif is_inside:
            self._place_of(real).mkdir(parents=True, exist_ok=True)
            link_directory(copy, self._place_of(real))
        elif os.path.isdir(real):
            link_directory(copy, real)
