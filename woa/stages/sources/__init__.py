"""Puts each source in place, at its commit."""

from functools import partial
from pathlib import Path

from woa.builders.project import Project
from woa.doctor.checks import diagnose_tools
from woa.engine.facts import SOURCES, SourceOrigin
from woa.engine.job import Job
from woa.engine.session import Session
from woa.engine.steps import Call
from woa.errors import UsageError, WoaError
from woa.recipes.model import Source
from woa.recipes.workspace import Workspace
from woa.sources.archive import unpack_source
from woa.sources.checkout import check_out
from woa.sources.copy import copy_folder, folder_inventory
from woa.sources.edits import MadeEdits
from woa.sources.mirror import Mirror
from woa.sources.patch_stack import PatchStack
from woa.stages.preflight import stop_on_errors
from woa.stages.sources.archives import debian_or_upstream, fetch_archive, local_archive
from woa.store.pins import Pin
from woa.system.advice import about_path
from woa.system.files import sha256_of
from woa.system.redact import redact


def plan(project: Project) -> list[Job]:
    def check(session: Session) -> None:
        stop_on_errors(session, diagnose_tools(project))

    jobs = [
        _place(project.workspace, name, source)
        for name, source in project.workspace.sources.items()
    ]
    step = Call("check the tools against each other and the sources", check)
    return [*jobs, Job("checks", [step], lambda session: session.facts.stored, check=True)]


def fetch_commit(mirror: Mirror, source: Source) -> str:
    if source.commit:
        return mirror.commit(source.commit)
    return mirror.branch(source.branch) if source.branch else mirror.parent(_first_patch(source))


def _archive_key(source: Source) -> list[str]:
    content = source.archive if source.archive_is_url else sha256_of(local_archive(source))
    return [content, source.sha256]


def _debian_name(source: Source) -> str:
    assert source.debian
    return f"Debian {source.debian.suite}'s tarball of {source.debian.package}"


def _first_patch(source: Source) -> str:
    return next(patch.commit for patch in source.series if patch.commit)


def _place(workspace: Workspace, name: str, source: Source) -> Job:
    tree, home = workspace.tree_of(name), workspace.host.home

    def unpatch(session: Session) -> None:
        MadeEdits(home, Path(tree)).take_back_in_tree(links=True)
        PatchStack(home, Path(tree), session.toolset.git, session.reporter).clear()

    def use(session: Session) -> None:
        if not Path(tree).is_dir():
            raise UsageError("not-a-folder", f"{tree} is not a folder", about_path(tree, "folder"))
        finish(session, SourceOrigin(path=str(tree)))

    def copy(session: Session) -> None:
        copy_folder(home, Path(source.copy), workspace.own_tree(name), lambda: unpatch(session))
        finish(session, SourceOrigin(copy=source.copy))

    def fetch(session: Session) -> None:
        mirror = session.mirror(source.url, session.new_log(name))
        commit = fetch_commit(mirror, source)
        with session.reporter.task(f"checking out {name}") as task:
            check_out(mirror, commit, workspace.own_tree(name), lambda: unpatch(session), task)
        url, branch = redact(source.url), source.branch or None
        finish(session, SourceOrigin(url=url, branch=branch, commit=commit))

    def unpack(session: Session) -> None:
        archive = fetch_archive(session, name, source)
        sha256 = sha256_of(archive)
        if source.sha256 not in ("", sha256):
            raise WoaError(
                "wrong-hash",
                f"{archive} has the wrong sha256: expected {source.sha256}, got {sha256}",
                f"If you trust that file, give its hash as sources.{name}.sha256.",
            )
        take_in(session, archive, SourceOrigin(archive=redact(source.archive), sha256=sha256))

    def from_debian(session: Session) -> None:
        def unpack_tarball(pin: Pin) -> None:
            origin = SourceOrigin(archive=_debian_name(source), sha256=pin.sha256 or "")
            take_in(session, session.store.download(pin), origin)

        upstream = partial(fetch if source.url else unpack, session)
        debian_or_upstream(session, name, source, unpack_tarball, upstream)

    def take_in(session: Session, archive: Path, origin: SourceOrigin) -> None:
        with session.reporter.task(f"unpacking {name}") as task:
            own = workspace.own_tree(name)
            unpack_source(archive, origin["sha256"], own, lambda: unpatch(session), task)
        finish(session, origin)

    def finish(session: Session, origin: SourceOrigin) -> None:
        _check_contents(name, source, Path(tree))
        session.learn(SOURCES[name], origin)
        session.made(tree)

    if workspace.users_tree(name):
        step = Call(f"use {tree} as it is", use)
        return Job(name, [step], lambda _: [tree, source.expect, _lacking(source, Path(tree))])
    if source.copy:
        step = Call(f"copy {source.copy} to {tree}", copy)
        origin = Path(source.copy)
        return Job(name, [step], lambda _: [folder_inventory(home, origin), tree, source.expect])
    if debian := source.debian:
        text = f"unpack {_debian_name(source)} into {tree}"
        if upstream := source.url or source.archive:
            text += f"; without apt, take {upstream}"
        versions = [debian.sha256, source.commit, source.branch, source.sha256]
        return Job(name, [Call(text, from_debian)], lambda _: [versions, tree, source.expect])
    if source.archive:
        step = Call(f"unpack {source.archive} into {tree}", unpack)
        return Job(name, [step], lambda _: [_archive_key(source), tree, source.expect])
    named = source.commit or source.branch
    revision = named or f"the parent of {_first_patch(source)}"
    revision_key = named or f"{_first_patch(source)}^"
    step = Call(f"fetch {source.url} at {revision} into {tree}, with LF line ends", fetch)
    return Job(name, [step], lambda _: [source.url, revision_key, tree, source.expect])


def _check_contents(name: str, source: Source, tree: Path) -> None:
    for file in _lacking(source, tree):
        raise WoaError(
            "wrong-source",
            f"{tree / file} does not contain {source.expect[file]!r}, "
            "so this is not the source expected",
            f"Check the url and the branch or commit of sources.{name}.",
        )


def _lacking(source: Source, tree: Path) -> list[str]:
    """The files that do not hold the text expected."""
    return [
        file
        for file, text in source.expect.items()
        if not ((tree / file).is_file() and text.encode() in (tree / file).read_bytes())
    ]
