"""Frees a workspace's disk space. Whatever may be the user's work stays."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from woa.builders.bazel.command_line import startup_flags
from woa.errors import WoaError
from woa.pipeline.workspace import locking_workspace
from woa.recipes.setup import Setup
from woa.sources.checkout import has_edits
from woa.sources.git import git_on_path
from woa.sources.patch_stack import PatchStack
from woa.system.files import disk_usage, remove
from woa.system.process import Argv, Command, run
from woa.system.progress import SILENT, Reporter


@dataclass(frozen=True)
class Cleaned:
    workspace: Path
    freed_bytes: int
    kept: list[Path]


def clean(setup: Setup, reporter: Reporter) -> Cleaned:
    workspace = Path(setup.workspace)
    if not workspace.is_dir():
        return Cleaned(workspace, 0, [])
    with locking_workspace(setup, reporter), reporter.task(f"cleaning {workspace}"):
        for name in setup.sources:
            stop_bazel(setup, name)
        doomed = [Path(setup.output_base(name)) for name in setup.recipe.sources]
        doomed += [path for path in workspace.iterdir() if path.name != "src"]
        trees = sorted(workspace.glob("src/*"))
        kept = [tree for tree in trees if not _can_be_made_again(setup, tree)]
        doomed += [tree for tree in trees if tree not in kept]
        freed = sum(map(disk_usage, doomed))
        for path in doomed if kept else [*doomed, workspace]:
            remove(path)
    return Cleaned(workspace, freed, kept)


def stop_bazel(setup: Setup, source: str) -> None:
    """Its server holds files open, which Windows then refuses to delete."""
    if not Path(setup.output_base(source), "server/server.pid.txt").exists():
        return
    is_fork = source == setup.recipe.bazel_from_source.source
    program = setup.program("bazel") if is_fork else setup.bazel
    argv: Argv = [program, *startup_flags(setup, source), "shutdown"]
    with suppress(WoaError):
        run(Command(argv, setup.tree_of(source), setup.environment()), timeout=120)


def _can_be_made_again(setup: Setup, tree: Path) -> bool:
    if tree.name.startswith(".woa-"):
        return True
    git = Path(setup.program("git")) if "git" in setup.tools else None
    try:
        # Unpatched, a tree that differs from its origin differs by the user's edits.
        stack = PatchStack(setup.host.home, tree, git, SILENT)
        patches = stack.as_wanted()
        stack.clear()
        if edited := has_edits(tree, lambda: git or git_on_path()):
            stack.become(patches)
    except WoaError:
        return False
    return not edited
