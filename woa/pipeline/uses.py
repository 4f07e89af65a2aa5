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
    count = len(plan.used) + 1
    for number, used in enumerate(plan.used, 1):
        reporter.note(f"== {used.project.recipe.name}, which {name} uses ({number} of {count})")
        summary = execute(used, reporter)
        if summary.failure:
            return summary
    if plan.used:
        reporter.note(f"== {name} ({count} of {count})")
    return execute(plan, reporter, first)
