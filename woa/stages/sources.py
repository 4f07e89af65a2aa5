"""Puts each source in place, at its commit."""

from pathlib import Path

from woa.builders.project import Project
from woa.doctor.checks import diagnose_tools
from woa.errors import UsageError, WoaError
from woa.jobs.facts import SOURCES, SourceOrigin
from woa.jobs.job import Job
from woa.jobs.session import Session
from woa.jobs.steps import Call
from woa.recipes.model import Source
from woa.recipes.workspace import Workspace
from woa.sources.checkout import check_out, copy_folder, folder_hashes
from woa.sources.mirror import Mirror
from woa.sources.patch_stack import PatchStack
from woa.stages.preflight import stop_on_errors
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


def _first_patch(source: Source) -> str:
    return next(patch.commit for patch in source.series if patch.commit)


def _place(workspace: Workspace, name: str, source: Source) -> Job:
    tree = workspace.tree_of(name)

    def unpatch(session: Session) -> None:
        PatchStack(workspace.host.home, Path(tree), session.toolset.git, session.reporter).clear()

    def use(session: Session) -> None:
        if not Path(tree).is_dir():
            raise UsageError(
                "not-a-folder", f"{tree} is not a folder", "Give the root of your checkout."
            )
        finish(session, SourceOrigin(path=str(tree)))

    def copy(session: Session) -> None:
        copy_folder(Path(source.copy), Path(tree), lambda: unpatch(session))
        finish(session, SourceOrigin(copy=source.copy))

    def fetch(session: Session) -> None:
        mirror = session.mirror(source.url, session.new_log(name))
        commit = fetch_commit(mirror, source)
        with session.reporter.task(f"checking out {name}") as task:
            check_out(mirror, commit, Path(tree), lambda: unpatch(session), task)
        url, branch = redact(source.url), source.branch or None
        finish(session, SourceOrigin(url=url, branch=branch, commit=commit))

    def finish(session: Session, origin: SourceOrigin) -> None:
        _check_contents(name, source, Path(tree))
        session.learn(SOURCES[name], origin)
        session.made(tree)

    if workspace.users_tree(name):
        return Job(name, [Call(f"use {tree} as it is", use)], lambda _: [tree, source.expect])
    if source.copy:
        step = Call(f"copy {source.copy} to {tree}", copy)
        origin = Path(source.copy)
        return Job(name, [step], lambda _: [origin, folder_hashes(origin), tree, source.expect])
    named = source.commit or source.branch
    revision = named or f"the parent of {_first_patch(source)}"
    revision_key = named or f"{_first_patch(source)}^"
    step = Call(f"fetch {source.url} at {revision} into {tree}, with LF line ends", fetch)
    return Job(name, [step], lambda _: [source.url, revision_key, tree, source.expect])


def _check_contents(name: str, source: Source, tree: Path) -> None:
    for file, text in source.expect.items():
        if not ((tree / file).is_file() and text.encode() in (tree / file).read_bytes()):
            raise WoaError(
                "wrong-source",
                f"{tree / file} does not contain {text!r}, so this is not the source expected",
                f"Check the url and the branch or commit of sources.{name}.",
            )
