"""Runs the commands of a build that has no Bazel: in its folder, and under vcvarsall.bat."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from woa.errors import CommandError
from woa.jobs.session import Session
from woa.jobs.steps import Call, Description, Run, Step, describe_command, fingerprint
from woa.recipes.setup import Setup
from woa.sources.checkout import exclude_from_status
from woa.system.quoting import join
from woa.system.visual_studio import vcvars_environment, vcvarsall


@dataclass(frozen=True)
class _UnderVcvars:
    setup: Setup
    vc: PurePath
    step: Run

    def describe(self) -> Description:
        studio = self.setup.recipe.visual_studio
        script = self.vc / vcvarsall(Path(), studio.year) if studio.year else "vcvarsall.bat"
        text = f"with the variables of {join([str(script), *self.setup.vcvars], 'cmd')}"
        return {"kind": "action", "text": text, "commands": [describe_command(self.step.command)]}

    def run(self, session: Session) -> None:
        command, arguments = self.step.command, self.setup.vcvars
        env = vcvars_environment(self.setup.host, self.vc, arguments, command.env or {})
        replace(self.step, command=replace(command, env=env)).run(session)


@dataclass(frozen=True)
class _WithOwnLog:
    """MSBuild's console names the step that failed. Only its detailed log says why."""

    log: PurePath
    step: Step

    def describe(self) -> Description:
        return self.step.describe()

    def run(self, session: Session) -> None:
        before = fingerprint(self.log)
        try:
            self.step.run(session)
        except CommandError as error:
            if (after := fingerprint(self.log)) and after != before and after[0]:
                error.log = Path(self.log)
            raise


def build_folder(setup: Setup) -> PurePath:
    return setup.tree / setup.text(setup.recipe.build.folder)


def in_build_folder(setup: Setup, runs: Sequence[Run]) -> list[Step]:
    folder, recipe = build_folder(setup), setup.recipe

    def make_folder(session: Session) -> None:
        if not Path(folder).is_dir():
            Path(folder).mkdir(parents=True)
            if folder.is_relative_to(setup.tree):
                exclude_from_status(Path(setup.tree), folder.relative_to(setup.tree).as_posix())

    steps: list[Step] = [] if folder == setup.tree else [Call(f"make {folder}", make_folder)]
    for run in runs:
        step: Step = (placed := replace(run, command=replace(run.command, cwd=folder)))
        if setup.vc and setup.host.is_windows and recipe.visual_studio.vcvars:
            step = _UnderVcvars(setup, setup.vc, placed)
        if recipe.build.log:
            step = _WithOwnLog(folder / setup.text(recipe.build.log), step)
        steps.append(step)
    return steps
