"""Frees a workspace's disk space. Only what woa can prove that it made is deleted."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from woa.builders.project import Project
from woa.errors import WoaError
from woa.formats.stored import read_stored
from woa.pipeline.users_files import users_files
from woa.pipeline.workspace import IDENTITY, lent_folders, locking_folders
from woa.recipes.templates import templates_of
from woa.recipes.workspace import TREE_NOTES, short_id
from woa.sources.notes import Notes
from woa.sources.own_tree import OwnTree
from woa.stages import bazel
from woa.system.files import discard, disk_usage, remove
from woa.system.home import Home
from woa.system.links import is_link, link_leads_into, remove_link
from woa.system.partials import is_partial
from woa.system.progress import Reporter

# What stages and builders put into a workspace. Records go first, so that no job stays done.
_OWN_NAMES = """
    records bin binaries.json build build-started destdir distdir failed-tests.txt installed
    last-tests.json logs manifest.json offline.cfg output packaged prefix probe run-failure.json
    run_test.sh source stub-rules test-events.json toolchain unfixed uses venv wheel woa.bazelrc
""".split()  # noqa: SIM905


@dataclass(frozen=True)
class Kept:
    """A tree or another entry that stays. `files` are the user's in it."""

    path: Path
    reason: str
    files: list[str] = field(default_factory=list)


@dataclass
class CleanResult:
    freed_bytes: int = 0
    kept: list[Kept] = field(default_factory=list)

    def free(self, path: Path) -> None:
        self.freed_bytes += disk_usage(path)
        discard(path)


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
        lent = lent_folders(home, root, users)
        # Judged first, as the records and Bazel's links are part of the proof.
        verdicts = {tree: _judge(home, root, tree, project, lent) for tree in trees}
        _clear_root(root, project, lent, result)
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
    home: Home, root: Path, tree: Path, project: Project | None, lent: Collection[Path]
) -> Kept | None:
    if is_partial(tree.name):
        return None
    if _holds_any(tree, lent):
        return Kept(tree, "it was given as a source of your own")
    try:
        files = users_files(home, OwnTree(tree, root / TREE_NOTES / tree.name), root, project)
    except (WoaError, OSError) as error:
        return Kept(tree, f"woa cannot tell what is yours in it: {error}")
    if files is None:
        return Kept(tree, "woa did not make it")
    return Kept(tree, "it holds edits", files) if files else None


def _clear_root(
    root: Path, project: Project | None, lent: Collection[Path], result: CleanResult
) -> None:
    own = [*_OWN_NAMES, *(_named_by(project) if project else ())]
    names = set(_names_in(root)) - {"src", TREE_NOTES, IDENTITY}
    for name in sorted(names, key=lambda name: (name != own[0], name)):
        if _holds_any(root / name, lent):
            result.kept.append(Kept(root / name, "it was given as a source of your own"))
        elif name in own or is_partial(name):
            result.free(root / name)
        else:
            result.kept.append(Kept(root / name, "woa did not make it"))


def _named_by(project: Project) -> list[str]:
    """The entries of the workspace in which the recipe has its commands write."""
    texts = [*project.recipe.vars.values(), *(text for _, text in templates_of(project.recipe))]
    return [name for text in texts for name in re.findall(r"\{work[:/sh]*\}/([\w.+-]+)", text)]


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
        remove(root / IDENTITY)
    for folder in (root / "src", root / TREE_NOTES, root):
        with suppress(OSError):
            folder.rmdir()


def _holds_any(path: Path, folders: Collection[Path]) -> bool:
    return not is_link(path) and any(f.is_relative_to(os.path.realpath(path)) for f in folders)


def _names_in(folder: Path) -> list[str]:
    return sorted(os.listdir(folder)) if folder.is_dir() else []
