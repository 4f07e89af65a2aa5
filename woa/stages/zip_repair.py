"""Rebuilds the runfiles zip if Bazel has left it empty, damaged or short of entries."""

from pathlib import Path, PurePath

from woa.jobs.session import Session
from woa.jobs.steps import Call, Job
from woa.recipes.setup import Setup
from woa.runfiles.repair import repair_zip


def plan(setup: Setup) -> list[Job]:
    archive = runfiles_zip(setup)

    def repair(session: Session) -> None:
        result = repair_zip(Path(archive), reporter=session.reporter)
        if result.repaired:
            session.reporter.note(
                f"  rebuilt {archive.name} ({result.problem}); "
                f"nested zips left out: {len(result.dropped)}"
            )

    step = Call(f"rebuild {archive} if it is empty, damaged or short of entries", repair)
    return [Job("zip", [step], always=True)]


def runfiles_zip(setup: Setup) -> PurePath:
    return setup.tree / setup.text(setup.recipe.package.zip)
