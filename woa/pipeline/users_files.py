"""Tells the user's files in a tree that woa made. It needs no room on the disk for that."""

from contextlib import suppress
from pathlib import Path

from woa.builders.project import Project
from woa.formats.stored import read_stored, write_stored
from woa.sources.checkout import finish_checkout, is_checkout, work_in_repository
from woa.sources.copy import adopt_former_copy
from woa.sources.git import Git, git_on_path
from woa.sources.inventory import signature
from woa.sources.own_tree import OwnTree
from woa.sources.users_edits import users_edits
from woa.stages.configure import links, script
from woa.system.files import fingerprint
from woa.system.home import Home
from woa.system.links import is_link, leads_to


def users_files(home: Home, tree: OwnTree, root: Path, project: Project | None) -> list[str] | None:
    """What was added, changed or deleted in a tree of the workspace `root`, and not by woa.

    None if woa did not make the tree.
    """
    if is_link(tree.folder) or not tree.folder.is_dir():
        return None
    program = project.toolset.git if project else None
    program = program if program and program.is_file() else None
    found = []
    adopt_former_copy(tree)
    if is_checkout(tree):
        git = Git(program or git_on_path(), tree.folder, tree.folder / ".git")
        finish_checkout(git, tree)
        found += [".git"] if work_in_repository(git) else []
    if tree.files is None:
        return None
    tree.finish()
    if not is_checkout(tree) and not tree.has_copied_git and (tree.folder / ".git").exists():
        found.append(".git")
    outputs = _configure_outputs(tree, root)
    own_links = links.wanted(project.workspace, project.placeholders) if project else {}
    for name, now in users_edits(home, tree, program).items():
        path = tree.folder / name
        is_own_link = path in own_links and leads_to(path, Path(own_links[path]))
        if not (is_own_link or (now and outputs.get(name) == now)):
            found.append(name)
    return found


def _configure_outputs(tree: OwnTree, root: Path) -> dict[str, str | None]:
    """The signatures of the files that the recipe's script is declared to make, as it made them.

    They are noted beside the tree, which may outlast the stage's record.
    """
    note = tree.notes / "outputs.json"
    outputs: dict[str, str | None] = read_stored(note).get("files", {})
    job = read_stored(root / "records/configure.json").get("jobs", {}).get(script.NAME, {})
    for path, mark in job.get("outputs", {}).items():
        if Path(path).is_relative_to(tree.folder) and mark and fingerprint(Path(path)) == mark:
            outputs[Path(path).relative_to(tree.folder).as_posix()] = signature(Path(path))
    if outputs:
        with suppress(OSError):
            write_stored(note, {"files": outputs})
    return outputs
