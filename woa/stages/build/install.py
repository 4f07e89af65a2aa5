"""Turns what a project has installed under DESTDIR into a prefix that works from any folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from woa.builders import folders
from woa.builders.project import Project
from woa.jobs.session import Session
from woa.recipes import prefixes
from woa.recipes.workspace import Workspace
from woa.stages.build.patterns import with_named_files
from woa.system.files import write_file

# What each kind of file calls its own folder.
_OWN_FOLDER = {".pc": "${pcfiledir}", ".cmake": "${CMAKE_CURRENT_LIST_DIR}"}


def collect(project: Project, session: Session) -> None:
    workspace = project.workspace
    destdir = Path(prefixes.destdir(workspace))
    prefix = destdir / prefixes.PREFIX
    # libtool's files name the prefix in a way that cannot be made relative, and nothing needs them.
    files = {name: path for name, path in _files(prefix, "", destdir) if not name.endswith(".la")}
    if project.recipe.install:
        files = with_named_files(project, files)
    for name, path in files.items():
        if own_folder := _OWN_FOLDER.get(Path(name).suffix):
            copy = destdir / ".relocated" / name
            root = own_folder + "/.." * name.count("/")
            write_file(copy, relocated(path.read_bytes(), workspace, root))
            files[name] = copy
    if any(path.name not in (prefix.name, ".relocated") for path in destdir.glob("*")):
        session.reporter.warn(f"what the project installs outside its prefix stays in {destdir}")
    folders.fill(Path(prefixes.installed(workspace)), files)


def relocated(content: bytes, workspace: Workspace, root: str) -> bytes:
    """A file's content with `root` for the prefix, and for the prefix of what it uses."""
    known = [prefixes.used(workspace), prefixes.destdir(workspace) / prefixes.PREFIX]
    spellings = [folder.as_posix() for folder in known]
    spellings += [text.replace(" ", "\\ ") for text in spellings]
    paths = "|".join([*map(re.escape, spellings), f"(?:[A-Za-z]:)?/{prefixes.PREFIX}"])
    # Only a whole path counts, and not the end of a URL or of another folder.
    pattern = rf"""(?m)(^|[=\s";']|-[IL]|<\w+:)(?:{paths})(?=[/\s";'>]|$)"""
    return re.sub(os.fsencode(pattern), lambda match: match[1] + root.encode(), content)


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
