"""Carries out a plan after those of the recipes that it uses."""

from woa.pipeline.plan import Plan
from woa.pipeline.runner import RunSummary, StageReporter, execute


def execute_with_used(plan: Plan, reporter: StageReporter, first: str | None = None) -> RunSummary:
    """Run them in turn. If a used recipe fails, the summary is that recipe's.

    No run starts inside another, as two recipes may lock the same tree.
    """
    if first:
        plan.from_stage(first)  # A misspelt stage is refused before any time is spent.
    name = plan.project.recipe.name
    for used in plan.used:
        reporter.note(f"== {used.project.recipe.name}, which {name} uses")
        summary = execute(used, reporter)
        if summary.failure:
            return summary
    if plan.used:
        reporter.note(f"== {name}")
    return execute(plan, reporter, first)
