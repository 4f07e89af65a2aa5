"""Runs a recipe's plan on the engine, after the plans of the recipes that it uses."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from woa.engine.facts import Facts
from woa.engine.failure import StageFailed
from woa.engine.manifest import write_manifest
from woa.engine.runner import StageSummary, run_stages
from woa.engine.session import Session
from woa.errors import Interrupted
from woa.pipeline.plan import Plan
from woa.pipeline.workspace import new_log_folder, using_workspace
from woa.recipes.workspace import Workspace
from woa.system.power import staying_awake
from woa.system.progress import Reporter


@dataclass
class RunSummary:
    """What came of a run. If there is a `failure`, the rest tells how far it got."""

    workspace: Workspace
    warnings: list[str]
    stages: list[StageSummary] = field(default_factory=list)
    facts: Facts = field(default_factory=Facts)
    manifest: Path | None = None
    failure: StageFailed | Interrupted | None = None

    @property
    def fields(self) -> dict[str, object]:
        """The part of a command's JSON that every run has."""
        return {
            "recipe": self.workspace.recipe.name,
            "host": self.workspace.host.name,
            "workspace": self.workspace.root,
            "stages": self.stages,
            "warnings": self.warnings,
        }


class StageReporter(Reporter):
    """A reporter that also hears of the stages, and keeps its warnings."""

    def __init__(self) -> None:
        self.warnings: list[str] = []

    def run_begins(self, stages: Sequence[str]) -> None:
        """The run will go through these stages."""

    def stage_begins(self, name: str) -> None:
        """Hear that a stage has work to do. One that has none only ends."""

    def stage_ends(self, summary: StageSummary) -> None:
        """Hear that a stage is done, was skipped or has failed."""


def execute_with_used(plan: Plan, reporter: StageReporter, first: str | None = None) -> RunSummary:
    """Run them in turn. If a used recipe fails, the summary is that recipe's.

    No run starts inside another, as two recipes may lock the same tree.
    """
    if first:
        plan.from_stage(first)  # A misspelt stage is refused before any time is spent.
    name = plan.project.recipe.name
    count = len(plan.used) + 1
    for number, used in enumerate(plan.used, 1):
        reporter.note(f"== {used.project.recipe.name}, which {name} uses ({number} of {count})")
        summary = execute(used, reporter)
        if summary.failure:
            return summary
    if plan.used:
        reporter.note(f"== {name} ({count} of {count})")
    return execute(plan, reporter, first)


def execute(plan: Plan, reporter: StageReporter, first: str | None = None) -> RunSummary:
    """Run one plan. The stage `first` and those after it are done afresh."""
    workspace, recipe = plan.project.workspace, plan.project.recipe
    summary = RunSummary(workspace, reporter.warnings)
    stages = {str(name): jobs for name, jobs in plan.stages.items()}
    forced = plan.from_stage(first) if first else []

    def ended(stage: StageSummary) -> None:
        summary.stages.append(stage)
        reporter.stage_ends(stage)

    reporter.run_begins(list(stages))
    if recipe.warning:
        reporter.warn(recipe.warning)
    try:
        with using_workspace(workspace, reporter), staying_awake():
            session = Session.of_recipe(plan.project.toolset, reporter, new_log_folder(workspace))
            session.facts = summary.facts
            run_stages(workspace.root, stages, session, reporter.stage_begins, ended, forced)
            subject = {"recipe": recipe.name, "target": recipe.target}
            summary.manifest = write_manifest(workspace.root, stages, session, subject)
    except StageFailed as failure:
        summary.failure = failure
    except KeyboardInterrupt:
        summary.failure = Interrupted()
    return summary
