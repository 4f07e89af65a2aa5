"""Applies each source's patches, all or nothing."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from woa.builders.project import Project
from woa.engine.facts import PATCHES, PatchState
from woa.engine.job import Job
from woa.engine.session import Session
from woa.engine.steps import Call
from woa.errors import WoaError
from woa.recipes.model import Patch, Source
from woa.recipes.workspace import Workspace
from woa.sources.edits import MadeEdits
from woa.sources.mirror import Mirror
from woa.sources.notes import PATCH_RECORD, Notes
from woa.sources.patch_stack import PatchStack, WantedPatch
from woa.sources.three_way import files_of_commit, fitted_patch
from woa.system.files import sha256_of
from woa.system.progress import SILENT


def plan(project: Project) -> list[Job]:
    workspace = project.workspace
    return [
        _job(workspace, name, source)
        for name, source in workspace.sources.items()
        if source.patches or _was_patched(workspace, name)
    ]


def patch_id(patch: Patch) -> str:
    return patch.commit.lower() or sha256_of(Path(patch.file))


def mirror_with(session: Session, source: Source, patch: Patch) -> Mirror:
    """A mirror that has the patch's commit. The source's URL is tried before the patch's."""
    log = session.new_log("git")
    mirrors = [session.mirror(url, log) for url in (source.url, patch.url) if url]
    *others, last = sorted(mirrors, key=lambda mirror: not mirror.has_with_parent(patch.commit))
    for mirror in others:
        with suppress(WoaError):
            mirror.parent(patch.commit)
            return mirror
    last.parent(patch.commit)
    return last


def _was_patched(workspace: Workspace, name: str) -> bool:
    """Whether woa has patched the tree. A patch that has left the recipe must leave it too."""
    if not workspace.host.live:
        return False
    return bool(Notes(workspace.host.home, workspace.tree_of(name)).read(PATCH_RECORD))


def _job(workspace: Workspace, name: str, source: Source) -> Job:
    tree, home = workspace.tree_of(name), workspace.host.home

    def apply(session: Session) -> None:
        wanted = [_wanted(session, source, patch, Path(tree)) for patch in source.series]
        # The recipe's edits lie on top of the patches, and configure makes them again.
        MadeEdits(home, Path(tree)).take_back_in_tree(links=False)
        stack = PatchStack(home, Path(tree), session.toolset.git, session.reporter)
        stack.become(wanted)
        states = [
            PatchState(patch=k.label, id=k.id, applied=not (k.skipped or k.id in stack.edited))
            for k in stack.kept
        ]
        session.learn(PATCHES[name], states)

    def holds() -> bool:
        stack, edits = PatchStack(home, Path(tree), None, SILENT), MadeEdits(home, Path(tree))
        same = [kept.id for kept in stack.kept] == list(map(patch_id, source.series))
        return same and stack.is_current(edits.signature_without_edits)

    lines = [_describe(patch, source) for patch in source.series] or ["none"]
    step = Call("\n  ".join([f"patch {tree} with:", *lines]), apply)

    def inputs(session: Session) -> object:
        return [tree, *([patch_id(patch), asdict(patch)] for patch in source.series)]

    return Job(name, [step], inputs, holds=holds)


def _describe(patch: Patch, source: Source) -> str:
    text = patch.file or f"commit {patch.commit} of {patch.url or source.url}, three-way"
    return text + (" (if it fits)" if patch.optional else "")


def _wanted(session: Session, source: Source, patch: Patch, tree: Path) -> WantedPatch:
    if patch.file:
        file = Path(patch.file)
        return WantedPatch(patch_id(patch), file.name, file.read_bytes, patch.optional)

    def fit() -> bytes:
        return fitted_patch(mirror_with(session, source, patch), patch.commit, tree)

    def names() -> list[str]:
        return files_of_commit(mirror_with(session, source, patch), patch.commit)

    return WantedPatch(patch_id(patch), f"commit {patch.commit[:12]}", fit, patch.optional, names)
