"""Runs the project's own packaging command."""

from pathlib import Path

from woa.errors import WoaError
from woa.jobs.session import Session
from woa.jobs.steps import Call, Job, Run, Step, fingerprint
from woa.recipes.setup import Setup
from woa.system.files import remove
from woa.system.process import Command


def plan(setup: Setup) -> list[Job]:
    package = setup.recipe.package
    folder = setup.host.path(setup.text("{wheels}"))
    pattern = setup.tree / setup.text(package.wheel) if package.wheel else folder / "*.whl"
    inputs = [setup.tree / name for name in setup.words((package.zip, *package.inputs)) if name]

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
        session.learn("packaged", str(wheels[0]))
        session.made(wheels[0])

    steps: list[Step] = [Call(f"take the wheel {pattern}", find)]
    if package.command:
        command = Command(setup.words(package.command), setup.tree, setup.environment())
        steps = [Call(f"empty {folder}", empty), Run("packaging", command), *steps]
    return [Job("wheel", steps, lambda _: list(map(fingerprint, inputs)), always=not inputs)]
