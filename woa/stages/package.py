"""Runs the project's own packaging command."""

from pathlib import Path

from woa.builders.project import Project
from woa.errors import WoaError
from woa.jobs.facts import PACKAGED_WHEEL
from woa.jobs.job import Job
from woa.jobs.session import Session
from woa.jobs.steps import Call, Run, Step
from woa.system.files import fingerprint, remove
from woa.system.process import Command


def plan(project: Project) -> list[Job]:
    package, tree, folder = (
        project.recipe.package,
        project.workspace.tree,
        project.workspace.packaged,
    )
    text, words = project.placeholders.text, project.placeholders.words
    pattern = tree / text(package.wheel) if package.wheel else folder / "*.whl"
    inputs = [tree / name for name in words((package.zip, *package.inputs)) if name]

    def empty(session: Session) -> None:
        remove(Path(folder))
        Path(folder).mkdir(parents=True)

    def find(session: Session) -> None:
        wheels = sorted(Path(pattern.parent).glob(pattern.name))
        if len(wheels) != 1:
            raise WoaError(
                "no-wheel",
                f"{pattern} matches {len(wheels)} files, not one",
                "Have package.command write one wheel to {wheels}, or set package.wheel.",
            )
        session.learn(PACKAGED_WHEEL, str(wheels[0]))
        session.made(wheels[0])

    steps: list[Step] = [Call(f"take the wheel {pattern}", find)]
    if package.command:
        command = Command(words(package.command), tree, project.environment.variables())
        steps = [Call(f"empty {folder}", empty), Run("packaging", command), *steps]

    def fingerprints(session: Session) -> object:
        return [pattern, *([path, fingerprint(path)] for path in inputs)]

    return [Job("wheel", steps, fingerprints, always=not inputs)]
