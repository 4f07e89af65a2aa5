"""Frees a workspace's disk space. Whatever may be the user's work stays."""

from dataclasses import dataclass
from pathlib import Path

from woa.builders.project import Project
from woa.errors import WoaError
from woa.pipeline.workspace import locking_workspace
from woa.recipes.toolset import Toolset
from woa.sources.checkout import has_edits
from woa.sources.git import git_on_path
from woa.sources.patch_stack import PatchStack
from woa.stages import bazel
from woa.system.files import disk_usage, remove
from woa.system.progress import SILENT, Reporter


@dataclass(frozen=True)
class CleanResult:
    freed_bytes: int
    kept: list[Path]


def clean_workspace(project: Project, reporter: Reporter) -> CleanResult:
    workspace, root = project.workspace, Path(project.workspace.root)
    if not root.is_dir():
        return CleanResult(0, [])
    with locking_workspace(workspace, reporter), reporter.task(f"cleaning {root}"):
        project.builder.stop()
        bazel.stop(project)
        doomed = [Path(workspace.output_base(name)) for name in project.recipe.sources]
        doomed += [path for path in root.iterdir() if path.name != "src"]
        trees = sorted(root.glob("src/*"))
        kept = [tree for tree in trees if not _can_be_made_again(project.toolset, tree)]
        doomed += [tree for tree in trees if tree not in kept]
        freed = sum(map(disk_usage, doomed))
        for path in doomed:
            remove(path)
        if not kept:
            remove(root)
    return CleanResult(freed, kept)


def _can_be_made_again(toolset: Toolset, tree: Path) -> bool:
    if tree.name.startswith(".woa-"):
        return True
    git = toolset.git
    try:
        # Unpatched, a tree that differs from its origin differs by the user's edits.
        stack = PatchStack(toolset.host.home, tree, git, SILENT)
        patches = stack.as_wanted()
        stack.clear()
        if edited := has_edits(tree, lambda: git or git_on_path()):
            stack.become(patches)
    except WoaError:
        return False
    return not edited
