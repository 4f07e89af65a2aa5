"""Applies each source's patches, all or nothing."""

from contextlib import suppress
from pathlib import Path

from woa.errors import WoaError
from woa.jobs.session import Session
from woa.jobs.steps import Call, Job
from woa.recipes.model import Patch, Source
from woa.recipes.setup import Setup
from woa.sources.mirror import Mirror
from woa.sources.patch_stack import PatchStack, WantedPatch, stack_folder
from woa.sources.three_way import fitted_patch
from woa.system.files import sha256_of


def plan(setup: Setup) -> list[Job]:
    return [
        _job(setup, name, source)
        for name, source in setup.sources.items()
        if source.patches or _was_patched(setup, name)
    ]


def patch_id(patch: Patch) -> str:
    return patch.commit.lower() or sha256_of(Path(patch.file))


def mirror_with(session: Session, source: Source, patch: Patch) -> Mirror:
    """The source's URL is tried before the patch's, so that overriding one is enough."""
    log = session.new_log("git")
    mirrors = [session.mirror(url, log) for url in (source.url, patch.url) if url]
    *others, last = sorted(mirrors, key=lambda mirror: not mirror.has_with_parent(patch.commit))
    for mirror in others:
        with suppress(WoaError):
            mirror.parent(patch.commit)
            return mirror
    last.parent(patch.commit)
    return last


def _was_patched(setup: Setup, name: str) -> bool:
    """A patch that has left the recipe must leave the tree."""
    return setup.host.live and stack_folder(setup.host.home, setup.tree_of(name)).is_dir()


def _job(setup: Setup, name: str, source: Source) -> Job:
    tree = setup.tree_of(name)

    def apply(session: Session) -> None:
        stack = PatchStack(setup.host.home, Path(tree), session.git, session.reporter)
        stack.become([_wanted(session, source, patch, Path(tree)) for patch in source.series])
        session.made(stack.record, *(tree / file for kept in stack.kept for file in kept.files))
        facts = [{"patch": k.label, "id": k.id, "applied": not k.skipped} for k in stack.kept]
        session.learn(f"patches.{name}", facts)

    lines = [_describe(patch, source) for patch in source.series] or ["none"]
    step = Call("\n  ".join([f"patch {tree} with:", *lines]), apply)
    return Job(name, [step], lambda _: [patch_id(patch) for patch in source.series])


def _describe(patch: Patch, source: Source) -> str:
    text = patch.file or f"commit {patch.commit} of {patch.url or source.url}, three-way"
    return text + (" (if it fits)" if patch.optional else "")


def _wanted(session: Session, source: Source, patch: Patch, tree: Path) -> WantedPatch:
    if patch.file:
        file = Path(patch.file)
        return WantedPatch(patch_id(patch), file.name, file.read_bytes, patch.optional)

    def fit() -> bytes:
        return fitted_patch(mirror_with(session, source, patch), patch.commit, tree)

    return WantedPatch(patch_id(patch), f"commit {patch.commit[:12]}", fit, patch.optional)
