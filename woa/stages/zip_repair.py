"""Rebuilds the runfiles zip if Bazel has left it empty, damaged or short of entries."""

from pathlib import Path, PurePath

from woa.builders.project import Project
from woa.engine.job import Job
from woa.engine.session import Session
from woa.engine.steps import Call
from woa.runfiles.repair import repair_zip


def plan(project: Project) -> list[Job]:
    archive = runfiles_zip(project)

    def repair(session: Session) -> None:
        drop = project.recipe.package.drop_nested_zips
        result = repair_zip(Path(archive), reporter=session.reporter, drop_nested=drop)
        if result.repaired:
            dropped = f"; nested zips left out: {len(result.dropped)}" if drop else ""
            session.reporter.note(f"  rebuilt {archive.name} ({result.problem}){dropped}")

    step = Call(f"rebuild {archive} if it is empty, damaged or short of entries", repair)
    return [Job("zip", [step], always=True)]


def runfiles_zip(project: Project) -> PurePath:
    return project.workspace.tree / project.placeholders.text(project.recipe.package.zip)
