"""Frees a workspace's disk space. Only what woa can prove that it made is deleted."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from woa.builders.project import Project
from woa.engine.folders import files_in, remove_with_parents
from woa.engine.runner import locking_folders
from woa.errors import WoaError
from woa.formats.stored import read_stored
from woa.pipeline.contents import LISTING, RESCUED, own_names, rescue, users_files_in
from woa.pipeline.users_files import users_files
from woa.pipeline.workspace import IDENTITY, user_sources
from woa.recipes.workspace import TREE_NOTES
from woa.sources.notes import Notes
from woa.sources.own_tree import OwnTree
from woa.stages import bazel
from woa.system.files import discard, disk_usage, remove, short_id
from woa.system.home import Home
from woa.system.links import is_link, link_leads_into, remove_link
from woa.system.partials import is_partial
from woa.system.progress import Reporter


@dataclass(frozen=True)
class SkippedPath:
    """A tree or another entry that stays. `files` are the user's in it."""

    path: Path
    reason: str
    files: list[str] = field(default_factory=list)


@dataclass
class CleanResult:
    freed_bytes: int = 0
    kept: list[SkippedPath] = field(default_factory=list)

    def free(self, path: Path) -> None:
        self.freed_bytes += disk_usage(path)
        discard(path)

    def free_all_but(self, folder: Path, names: Collection[str]) -> None:
        for name, path in files_in(folder).items():
            if name not in names:
                self.freed_bytes += disk_usage(path)
                remove_with_parents(path, folder)


def clean_workspace(
    home: Home, root: Path, project: Project | None, reporter: Reporter
) -> CleanResult:
    """Clean the workspace at `root`. Its project may be gone."""
    result = CleanResult()
    if not root.is_dir():
        return result
    identity = read_stored(root / IDENTITY)
    trees = [root / "src" / name for name in _names_in(root / "src")]
    users = [Path(tree) for tree in identity.get("trees", [])]
    outputs = {*identity.get("outputs", []), *(short_id(root / tree.name) for tree in trees)}
    if project:
        workspace = project.workspace
        users += [Path(tree) for tree in map(workspace.users_tree, workspace.sources) if tree]
        outputs |= {workspace.output_base(name).name for name in project.recipe.sources}
    bases = [Path(home.bazel_outputs, name) for name in outputs if re.fullmatch(r"\w{6}", name)]
    with locking_folders(home, [root, *trees, *users], reporter), reporter.task(f"cleaning {root}"):
        if project:
            project.builder.stop()
            bazel.stop(project)
        sources = user_sources(home, root, users)
        # Judged first, as the records and Bazel's links are part of the proof.
        verdicts = {tree: _judge(home, root, tree, project, sources) for tree in trees}
        rescue(root, reporter)
        _clear_root(root, project, sources, result)
        for base in bases:
            _remove_links_into(base, [*trees, *users])
            result.free(base)
        for tree, kept in verdicts.items():
            if kept:
                result.kept.append(kept)
            else:
                notes = Notes(home, tree).folder
                result.free(tree)
                discard(notes)
        _finish(root, result)
    return result


def _judge(
    home: Home, root: Path, tree: Path, project: Project | None, sources: Collection[Path]
) -> SkippedPath | None:
    if is_partial(tree.name):
        return None
    if _holds_any(tree, sources):
        return SkippedPath(tree, "it was given as a source of your own")
    try:
        files = users_files(home, OwnTree(tree, root / TREE_NOTES / tree.name), root, project)
    except (WoaError, OSError) as error:
        return SkippedPath(tree, f"woa cannot tell what is yours in it: {error}")
    if files is None:
        return SkippedPath(tree, "woa did not make it")
    return SkippedPath(tree, "it holds edits", files) if files else None


def _clear_root(
    root: Path, project: Project | None, sources: Collection[Path], result: CleanResult
) -> None:
    own = own_names(project.recipe if project else None)
    users = users_files_in(root, own)
    names = set(_names_in(root)) - {"src", TREE_NOTES, IDENTITY, LISTING}
    # Records go first, so that no job stays done.
    for name in sorted(names, key=lambda name: (name != "records", name)):
        entry = root / name
        if _holds_any(entry, sources):
            result.kept.append(SkippedPath(entry, "it was given as a source of your own"))
        elif name == RESCUED:
            result.kept.append(
                SkippedPath(entry, "it holds files of yours that were in a build's way")
            )
        elif not (name in own or is_partial(name)):
            result.kept.append(SkippedPath(entry, "woa did not make it"))
        elif name in users:
            result.kept.append(SkippedPath(entry, "it is not as woa left it"))
        elif files := [it.partition("/")[2] for it in users if it.startswith(f"{name}/")]:
            result.free_all_but(entry, set(files))
            result.kept.append(SkippedPath(entry, "it holds files that woa did not write", files))
        else:
            result.free(entry)


def _remove_links_into(base: Path, trees: Collection[Path]) -> None:
    """Delete the links to Bazel's outputs, which would dangle."""
    for tree in trees:
        for name in _names_in(tree):
            if link_leads_into(tree / name, base):
                with suppress(OSError):
                    remove_link(tree / name)


def _finish(root: Path, result: CleanResult) -> None:
    for name in _names_in(root / TREE_NOTES):
        if not os.path.lexists(root / "src" / name):
            result.free(root / TREE_NOTES / name)
    if not result.kept:
        remove(root / LISTING)
        remove(root / IDENTITY)
    for folder in (root / "src", root / TREE_NOTES, root):
        with suppress(OSError):
            folder.rmdir()


def _holds_any(path: Path, folders: Collection[Path]) -> bool:
    return not is_link(path) and any(f.is_relative_to(os.path.realpath(path)) for f in folders)


def _names_in(folder: Path) -> list[str]:
    return sorted(os.listdir(folder)) if folder.is_dir() else []
