"""Turns what a project has installed under DESTDIR into a prefix that works from any folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from woa.builders.project import Project
from woa.engine import folders
from woa.engine.session import Session
from woa.prefix.relocation import relocated
from woa.recipes import prefixes
from woa.recipes.workspace import Workspace
from woa.stages.build.patterns import with_named_files
from woa.system.files import scratch_in, write_file

_MANUALS = ("share/doc/", "share/info/", "share/man/")


def collect(project: Project, session: Session) -> None:
    workspace = project.workspace
    destdir = Path(prefixes.destdir(workspace))
    # What the project installs outside its prefix, as in /etc, keeps its whole path.
    found = {
        name.removeprefix(f"{prefixes.PREFIX}/"): path
        for name, path in _files(destdir, "", destdir)
    }
    # libtool's files name the prefix in a way that cannot be made relative, and nothing needs them.
    files = {name: path for name, path in found.items() if not name.endswith(".la")}
    if project.recipe.install:
        files = with_named_files(project, files)
    at_hand = [*files, *used_files(workspace)]
    with scratch_in(Path(workspace.root)) as scratch:
        for name, path in files.items():
            if (text := relocated(name, path, workspace, at_hand)) is not None:
                write_file(scratch / name, os.fsencode(text), executable=os.access(path, os.X_OK))
                files[name] = scratch / name
        folders.fill(Path(prefixes.installed(workspace)), files)


def used_files(workspace: Workspace) -> dict[str, Path]:
    """What the used recipes have installed, without their manuals."""
    files = folders.files_in(Path(prefixes.used(workspace))) if workspace.recipe.uses else {}
    left_out = (*_MANUALS, f"{prefixes.used_on_path(workspace).name}/")
    return {name: path for name, path in files.items() if not name.startswith(left_out)}


def _files(
    folder: Path, start: str, destdir: Path, above: tuple[Path, ...] = ()
) -> Iterator[tuple[str, Path]]:
    """Each file's name and content. A link becomes a copy, as Windows may not allow links."""
    for entry in sorted(folder.glob("*")):
        path = _target(entry, destdir)
        if path.is_file():
            yield start + entry.name, path
        elif path.is_dir() and path.is_relative_to(destdir.resolve()) and path not in above:
            yield from _files(path, f"{start}{entry.name}/", destdir, (*above, path))


def _target(entry: Path, destdir: Path) -> Path:
    """Where an entry leads. A link to /woa means the prefix."""
    path = Path(os.path.realpath(entry))
    if path.parts[1:2] == (prefixes.PREFIX,) and not path.is_relative_to(destdir.resolve()):
        path = Path(os.path.realpath(destdir.joinpath(*path.parts[1:])))
    return path
