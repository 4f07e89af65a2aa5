"""Copies a project's folder, so that builds leave nothing in it and can run side by side."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from woa.system.files import extended_length, write_file
from woa.system.links import is_link, link_directory

# What earlier builds and other tools have left. It would end up in the wheel, or be trusted.
_LEFTOVER = re.compile(
    r"(^|/)(__pycache__|\.tox|\.nox|node_modules|_skbuild|\.mesonpy-\w+)$"
    r"|(^|/)build/(lib|temp|bdist)(\.[^/]+)?$"
    r"|\.(cpython-[\w-]+|abi3)\.so$|\.cp3\d+t?-win\w+\.pyd$"
)
# A folder with one of these is an environment, a cache or a build folder.
_MARKS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt", "meson-private")
_BUILD_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "CMakeLists.txt", "meson.build")
_REACHES_UP = re.compile(
    rb"""(?<![.\w])\.\.(?=["'/\\\s)])|pardir|\.parent\.parent|search_parent_directories"""
)


def copy_project(folder: Path, into: Path, skip: Iterable[Path]) -> Path:
    """Copy it to the new `into`, and return the copy of `folder`.

    A project whose build files name the folders above it comes with its whole git repository.
    """
    folder = top = folder.resolve()
    files = filter(Path.is_file, (folder / name for name in _BUILD_FILES))
    if any(_REACHES_UP.search(file.read_bytes()) for file in files):
        top = next((up for up in (folder, *folder.parents) if (up / ".git").exists()), folder)
    skipped = {path.resolve() for path in (into, *skip)} - {folder, *folder.parents}
    _copy_folder(top, into, top, skipped)
    return into / folder.relative_to(top)


def _copy_folder(folder: Path, copy: Path, top: Path, skipped: set[Path]) -> None:
    os.makedirs(extended_length(copy))
    for name in os.listdir(extended_length(folder)):
        path, target = folder / name, copy / name
        long_path = Path(extended_length(path))
        if path in skipped or _LEFTOVER.search(path.relative_to(top).as_posix()):
            continue
        if name == ".git":
            _borrow_repository(path, target)
        elif _is_relative_link(path, top):
            os.symlink(os.readlink(path), target, path.is_dir())
        elif long_path.is_file():
            shutil.copy2(long_path, extended_length(target))
        elif is_link(path) and path.is_dir():
            link_directory(target, path.resolve())
        elif long_path.is_dir() and not any((long_path / mark).exists() for mark in _MARKS):
            _copy_folder(path, target, top, skipped)


def _is_relative_link(path: Path, top: Path) -> bool:
    if not os.path.islink(path) or os.path.isabs(link := os.readlink(path)):
        return False
    return Path(os.path.normpath(path.parent / link)).is_relative_to(top)


def _borrow_repository(git: Path, copy: Path) -> None:
    """Give the copy a HEAD and an index of its own, over the user's objects and tags.

    Version plug-ins ask git, and `git describe --dirty` writes to the index.
    """
    if git.is_file():
        git = git.parent / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
    if not (git / "HEAD").is_file():
        return
    copy.mkdir()
    for path in [git / "HEAD", *git.glob("index"), *git.glob("sharedindex.*")]:
        shutil.copy2(path, copy / path.name)
    common = git
    if (git / "commondir").is_file():
        common = git / os.fsdecode((git / "commondir").read_bytes()).strip()
    write_file(copy / "commondir", os.fsencode(common.resolve()) + b"\n")
