"""Tells the user's files in a tree that woa made. It needs no room on the disk for that."""

from contextlib import suppress
from pathlib import Path

from woa.builders.project import Project
from woa.formats.stored import read_stored, write_stored
from woa.patching.apply import open_tree
from woa.patching.model import Blob, FileConflict
from woa.sources.checkout import finish_checkout, is_checkout, work_in_repository
from woa.sources.copy import adopt_former_copy
from woa.sources.edits import MadeEdits
from woa.sources.git import Git, git_on_path
from woa.sources.inventory import blob_signature, signature
from woa.sources.own_tree import OwnTree
from woa.sources.patch_stack import PatchStack
from woa.stages.configure import links, script
from woa.system.files import fingerprint
from woa.system.home import Home
from woa.system.links import is_link, leads_to, link_leads_into
from woa.system.progress import SILENT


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
    edits = MadeEdits(home, tree.folder)
    outputs = _configure_outputs(tree, root)
    own_links = links.wanted(project.workspace, project.placeholders) if project else {}
    for name, now in tree.differences(_undone(home, tree, edits, program)).items():
        path = tree.folder / name
        is_own_link = edits.is_own_link(name) or link_leads_into(path, Path(home.bazel_outputs))
        is_own_link |= path in own_links and leads_to(path, Path(own_links[path]))
        if not (is_own_link or (now and outputs.get(name) == now)):
            found.append(name)
    return found


def _undone(home: Home, tree: OwnTree, edits: MadeEdits, git: Path | None) -> dict[str, str | None]:
    """The signatures that files would have without woa's edits and patches."""
    staged = open_tree(tree.folder)
    for name in {edit.file for edit in edits.edits}:
        with suppress(FileConflict):
            if blob := staged.read(name):
                staged.write(name, Blob(edits.without_edits(name, blob.data), blob.mode))
    staged = PatchStack(home, tree.folder, git, SILENT).unpatched(staged)
    return {name: blob_signature(blob) for name, blob in staged.edits.items()}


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
