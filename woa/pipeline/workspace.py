"""Takes a workspace for a run."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from woa.builders.project import Project
from woa.formats.stored import read_stored, write_stored
from woa.recipes.workspace import Workspace, short_id
from woa.system.files import locked, remove
from woa.system.orphans import after_orphans
from woa.system.progress import Reporter

_RUNS_WITH_LOGS = 50
_IDENTITY = "workspace.json"


@contextmanager
def locking_workspace(workspace: Workspace, reporter: Reporter) -> Iterator[None]:
    """Lock a workspace, and its main tree, which may be another recipe's too."""
    with ExitStack() as held:
        for folder in (workspace.root, Path(os.path.realpath(workspace.tree))):
            lock = workspace.host.home.lock_file(short_id(folder))
            held.enter_context(locked(lock, str(folder), reporter))
            held.enter_context(after_orphans(lock.with_suffix(".children")))
        yield


@contextmanager
def using_workspace(workspace: Workspace, reporter: Reporter) -> Iterator[None]:
    """Lock a workspace, and make it if it is new."""
    with locking_workspace(workspace, reporter):
        Path(workspace.host.home.temp).mkdir(exist_ok=True)
        identity = {"recipe": workspace.reference, "source": workspace.source}
        write_stored(Path(workspace.root, _IDENTITY), identity)
        yield


def new_log_folder(workspace: Workspace) -> Path:
    logs = Path(workspace.logs)
    for old in sorted(logs.glob("*"))[: 1 - _RUNS_WITH_LOGS]:
        remove(old)
    return logs / datetime.now(UTC).strftime("%Y%m%d-%H%M%S-%f")[:-3]


def with_other_trees(project: Project) -> list[Project]:
    """The project, and without --source also its recipe on each tree that it has been run on."""
    projects = [project]
    if not project.options.source:
        root = Path(project.workspace.root)
        for file in sorted(root.parent.glob(f"{root.name}+*/{_IDENTITY}")):
            if tree := read_stored(file).get("source"):
                options = replace(project.options, source=Path(tree))
                projects.append(replace(project, options=options))
    return projects
