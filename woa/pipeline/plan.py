"""Which stages a command runs on a host, and their jobs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from woa.builders.project import Project
from woa.builders.used_projects import used_projects
from woa.engine.job import Job
from woa.errors import UsageError, WoaError
from woa.formats.toml import nearest
from woa.recipes.names import STAGES, StageName
from woa.recipes.workspace import Workspace
from woa.stages import (
    audit,
    bazel,
    build,
    configure,
    package,
    patch,
    preflight,
    python,
    sources,
    tools,
    uses,
    wheel_fix,
    zip_repair,
)
from woa.system.quoting import quote

Goal = Literal["bootstrap", "build", "test"]
_LAST_STAGE: dict[Goal, StageName] = {"bootstrap": "configure", "build": "audit", "test": "test"}
_PLANNERS: dict[StageName, Callable[[Project], list[Job]]] = {
    "tools": tools.plan,
    "sources": sources.plan,
    "patch": patch.plan,
    "bazel": bazel.plan,
    "python": python.plan,
    "uses": uses.plan,
    "configure": configure.plan,
    "build": build.plan,
    "zip-repair": zip_repair.plan,
    "package": package.plan,
    "wheel-fix": wheel_fix.plan,
    "audit": audit.plan,
}


@dataclass(frozen=True)
class Plan:
    """The jobs of each stage. `left` are the goal's stages that only another host can run."""

    project: Project
    goal: Goal
    stages: dict[StageName, Sequence[Job]]
    left: list[StageName]
    # The builds that come first, in order.
    used: Sequence["Plan"] = ()

    def from_stage(self, name: str) -> list[StageName]:
        """That stage and those after it."""
        for index, stage in enumerate(self.stages):
            if stage == name.lower().replace("_", "-"):
                return list(self.stages)[index:]
        raise UsageError(
            "unknown-stage", f"this run has no stage {name!r}", nearest(name, self.stages)
        )


def make_plan(project: Project, goal: Goal, test_jobs: Sequence[Job] = ()) -> Plan:
    plan = _own_plan(project, goal, test_jobs)
    others = used_projects(project) if "uses" in plan.stages else []
    return replace(plan, used=[_own_plan(other, "build", ()) for other in others])


def _own_plan(project: Project, goal: Goal, test_jobs: Sequence[Job]) -> Plan:
    recipe = project.recipe
    if goal == "test" and not recipe.hosts_of("test"):
        raise UsageError(
            "no-tests",
            f"{project.file} has no tests",
            'Add [test] targets = ["//..."] for Bazel, or commands for [build].',
        )
    within_goal = STAGES[: STAGES.index(_LAST_STAGE[goal]) + 1]
    wanted = [stage for stage in within_goal if recipe.hosts_of(stage)]
    here = [stage for stage in wanted if project.host.name in recipe.hosts_of(stage)]
    left = [stage for stage in wanted if stage not in here]
    if left and (goal != "bootstrap" or not here):
        raise _refusal(project, goal)
    planners = _PLANNERS | {
        "preflight": lambda project: preflight.plan(project, here),
        "test": lambda project: list(test_jobs),
    }
    stages = {stage: jobs for stage in here if (jobs := planners[stage](project))}
    return Plan(project, goal, dict(stages), left)


def how_to_carry_on(workspace: Workspace) -> str:
    """What to do where this host cannot finish the job."""
    recipe = workspace.recipe
    name = quote(workspace.reference, workspace.host.shell)
    return (
        f"Pack what it needs:\nwoa bundle create {name} -o {recipe.name}.7z\n"
        f"Then, on {' or '.join(recipe.build_hosts)}:\n"
        f"woa bundle import {recipe.name}.7z\nwoa build {name}"
    )


def _refusal(project: Project, goal: Goal) -> WoaError:
    recipe, host = project.recipe, project.host.name
    name = quote(project.workspace.reference, project.host.shell)
    if not recipe.build_hosts:
        return UsageError(
            "bad-recipe",
            f"{project.file}: no host can run every stage",
            "Under [stages], list one host in every stage that the recipe has.",
        )
    fix = [how_to_carry_on(project.workspace)]
    if recipe.stages_on(host):
        fix.insert(0, f"Do this host's part first:\nwoa bootstrap {name}")
    if goal == "test":
        fix = [f"Test where it was built:\nwoa test {name} --device ssh://USER@HOST"]
    fix.append(f"To see the plan:\nwoa {goal} {name} --dry-run --host {recipe.build_hosts[0]}")
    message = f"{recipe.name} builds on {' or '.join(recipe.build_hosts)}, and this is {host}."
    return WoaError("host-cannot-build", f"{message} {recipe.elsewhere}".strip(), "\n".join(fix))
