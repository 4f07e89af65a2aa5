"""Which stages a command runs on a host, and their jobs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from woa.errors import UsageError, WoaError
from woa.formats.toml import nearest
from woa.jobs.steps import Job
from woa.recipes.names import STAGES, StageName
from woa.recipes.setup import Setup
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
    wheel_fix,
    zip_repair,
)
from woa.system.quoting import quote

Goal = Literal["bootstrap", "build", "test"]
_LAST_STAGE: dict[Goal, StageName] = {"bootstrap": "configure", "build": "audit", "test": "test"}
_PLANNERS: dict[StageName, Callable[[Setup], list[Job]]] = {
    "tools": tools.plan,
    "sources": sources.plan,
    "patch": patch.plan,
    "bazel": bazel.plan,
    "python": python.plan,
    "configure": configure.plan,
    "build": build.plan,
    "zip-repair": zip_repair.plan,
    "package": package.plan,
    "wheel-fix": wheel_fix.plan,
    "audit": audit.plan,
}


@dataclass(frozen=True)
class Plan:
    """`left` are the stages of this goal that only another host can run."""

    setup: Setup
    goal: Goal
    stages: dict[StageName, Sequence[Job]]
    left: list[StageName]

    def from_stage(self, name: str) -> list[StageName]:
        """That stage and those after it."""
        for index, stage in enumerate(self.stages):
            if stage == name.lower().replace("_", "-"):
                return list(self.stages)[index:]
        raise UsageError(
            "unknown-stage", f"this run has no stage {name!r}", nearest(name, self.stages)
        )


def make_plan(setup: Setup, goal: Goal, test_jobs: Sequence[Job] = ()) -> Plan:
    recipe = setup.recipe
    if goal == "test" and not recipe.hosts_of("test"):
        raise UsageError(
            "no-tests", f"{setup.file} has no tests", 'Add [test] targets = ["//..."].'
        )
    within_goal = STAGES[: STAGES.index(_LAST_STAGE[goal]) + 1]
    wanted = [stage for stage in within_goal if recipe.hosts_of(stage)]
    here = [stage for stage in wanted if setup.host.name in recipe.hosts_of(stage)]
    left = [stage for stage in wanted if stage not in here]
    if left and (goal != "bootstrap" or not here):
        raise _refusal(setup, goal)
    planners = _PLANNERS | {
        "preflight": lambda setup: preflight.plan(setup, here),
        "test": lambda setup: list(test_jobs),
    }
    stages = {stage: jobs for stage in here if (jobs := planners[stage](setup))}
    return Plan(setup, goal, dict(stages), left)


def how_to_carry_on(setup: Setup) -> str:
    """What to do where this host cannot finish the job."""
    recipe = setup.recipe
    name = quote(setup.reference, setup.host.shell)
    return (
        f"Pack what it needs:  woa bundle create {name} -o {recipe.name}.7z\n"
        f"Then, on {' or '.join(recipe.build_hosts)}:  woa bundle import {recipe.name}.7z\n"
        f"and:  woa build {name}"
    )


def _refusal(setup: Setup, goal: Goal) -> WoaError:
    recipe, host = setup.recipe, setup.host.name
    name = quote(setup.reference, setup.host.shell)
    if not recipe.build_hosts:
        return UsageError(
            "bad-recipe", f"{setup.file}: no host can run every stage", "Correct [stages]."
        )
    fix = [how_to_carry_on(setup)]
    if recipe.stages_on(host):
        fix.insert(0, f"Do this host's part first:  woa bootstrap {name}")
    if goal == "test":
        fix = [f"Test where it was built:  woa test {name} --device ssh://USER@HOST"]
    fix.append(f"To see the plan:  woa {goal} {name} --dry-run --host {recipe.build_hosts[0]}")
    message = f"{recipe.name} builds on {' or '.join(recipe.build_hosts)}, and this is {host}."
    return WoaError("host-cannot-build", f"{message} {recipe.elsewhere}".strip(), "\n".join(fix))
