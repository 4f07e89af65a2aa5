"""Takes a workspace for a run, and finds those of earlier runs."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from woa.builders.project import Project
from woa.engine.runner import locking_folders
from woa.formats.stored import read_stored, write_stored
from woa.pipeline.contents import sparing_users_files
from woa.recipes.load import FILE_NAME
from woa.recipes.workspace import Workspace
from woa.sources.notes import Notes
from woa.system.files import remove, remove_abandoned
from woa.system.home import Home
from woa.system.progress import Reporter

IDENTITY = "workspace.json"
_RUNS_WITH_LOGS = 50


@contextmanager
def using_workspace(workspace: Workspace, reporter: Reporter) -> Iterator[None]:
    """Lock a workspace, and make it if it is new."""
    home, trees = workspace.host.home, list(map(workspace.tree_of, workspace.sources))
    with locking_folders(home, [workspace.root, *trees], reporter):
        Path(home.temp).mkdir(exist_ok=True)
        _identify(workspace)
        for folder in (home.mirrors, workspace.root / "records", workspace.root / "src"):
            remove_abandoned(Path(folder))
        try:
            with sparing_users_files(Path(workspace.root), workspace.recipe, reporter):
                yield
        finally:
            for tree in trees:
                with suppress(OSError):
                    Notes(home, tree).claim()


def user_sources(home: Home, root: Path, also: Iterable[Path]) -> list[Path]:
    """The real paths of users' own sources, among them all that lie in the workspace `root`."""
    folders = [*also, *(root / name for name in read_stored(root / IDENTITY).get("lent", []))]
    for file in Path(home.workspaces).glob(f"*/{IDENTITY}"):
        if source := read_stored(file).get("source"):
            folders.append(Path(source))
            _note_user_source(home, Path(source))
    return [Path(os.path.realpath(folder)) for folder in folders if folder.exists()]


def new_log_folder(workspace: Workspace) -> Path:
    logs = Path(workspace.logs)
    for old in sorted(logs.glob("[0-9]" * 8 + "-*"))[: 1 - _RUNS_WITH_LOGS]:
        remove(old)
    return logs / datetime.now(UTC).strftime("%Y%m%d-%H%M%S-%f")[:-3]


def with_other_trees(project: Project) -> list[Project]:
    """The project, and without --source also its recipe on each tree that it has been run on."""
    projects = [project]
    if not project.options.source:
        root = Path(project.workspace.root)
        for file in sorted(root.parent.glob(f"{root.name}+*/{IDENTITY}")):
            if tree := read_stored(file).get("source"):
                options = replace(project.options, source=Path(tree))
                projects.append(replace(project, options=options))
    return projects


def workspaces_of(home: Home, reference: str) -> list[Path]:
    """The workspaces of the recipe file or folder at a path, even if that is gone by now."""
    path, found = Path(os.path.abspath(reference)), []
    for file in sorted(Path(home.workspaces).glob(f"*/{IDENTITY}")):
        given = Path(read_stored(file).get("recipe", ""))
        in_folder = given.parent == path and given.name.lower() == FILE_NAME
        if in_folder or path in (given, file.parent):
            found.append(file.parent)
    return found


def _identify(workspace: Workspace) -> None:
    """Write down all that `clean` needs to know without the recipe."""
    file = Path(workspace.root, IDENTITY)
    past = read_stored(file)
    users = [tree for tree in map(workspace.users_tree, workspace.sources) if tree]
    outputs = {workspace.output_base(name).name for name in workspace.sources}
    identity = {
        "recipe": workspace.reference,
        "source": workspace.source,
        "trees": users,
        # Their names change when WOA_HOME is moved.
        "outputs": sorted({*outputs, *past.get("outputs", [])}),
    }
    write_stored(file, past | identity)
    for tree in users:
        _note_user_source(workspace.host.home, Path(tree))


def _note_user_source(home: Home, tree: Path) -> None:
    """Note in a workspace that a folder of it has been used as the user's own."""
    tree, workspaces = (Path(os.path.realpath(path)) for path in (tree, home.workspaces))
    if tree.is_relative_to(workspaces) and len(parts := tree.relative_to(workspaces).parts) > 1:
        file = workspaces / parts[0] / IDENTITY
        past = read_stored(file)
        with suppress(OSError):
            write_stored(
                file, past | {"lent": sorted({*past.get("lent", []), "/".join(parts[1:])})}
            )
