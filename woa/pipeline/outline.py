"""A plan in a few facts: what it fetches, what it needs, and what comes of it."""

from dataclasses import dataclass

from woa.engine.steps import Install
from woa.pipeline.plan import Plan
from woa.recipes.names import StageName
from woa.store.store import Store
from woa.system.redact import redact

# What takes the time, the longest first.
_LONG_STAGES: dict[StageName, str] = {
    "build": "compiles the project",
    "bazel": "compiles Bazel itself",
    "python": "installs and may compile Python packages",
    "tools": "downloads the tools",
}


@dataclass(frozen=True)
class Outline:
    """`downloads` leaves out the tools that this machine's store has. Sizes are the recipe's."""

    stages: list[StageName]
    downloads: list[str]
    sources: list[str]
    disk_gb: float
    memory_gb: float
    jobs: int
    result: str
    longest_stage: StageName | None

    @property
    def why_long(self) -> str:
        return _LONG_STAGES[self.longest_stage] if self.longest_stage else ""


def outline_of(plan: Plan, first: str | None) -> Outline:
    project, needs = plan.project, plan.project.recipe.needs
    stages = plan.from_stage(first) if first else list(plan.stages)
    jobs = [job for stage in stages for job in plan.stages[stage]]
    jobs += [job for used in plan.used for stage in used.stages.values() for job in stage]
    steps = [step for job in jobs for step in job.steps]
    pins = [pin for step in steps if isinstance(step, Install) for pin in step.pins]
    if project.host.live:
        pins = [pin for pin in pins if not Store(project.host.home).installed(pin)]
    fetched = [
        f"{source.debian.package} from Debian"
        if source.debian
        else redact(source.url or source.archive)
        for name, source in project.workspace.sources.items()
        if (source.url or source.archive_is_url or source.debian)
        and not project.workspace.users_tree(name)
    ]
    return Outline(
        stages=stages,
        downloads=list(dict.fromkeys(f"{pin.name} {pin.version}" for pin in pins)),
        sources=fetched if "sources" in stages else [],
        disk_gb=needs.disk_gb,
        memory_gb=project.hardware.jobs * needs.memory_per_job_gb,
        jobs=project.hardware.jobs,
        result=_result(plan),
        longest_stage=next((stage for stage in _LONG_STAGES if stage in stages), None),
    )


def _result(plan: Plan) -> str:
    project = plan.project
    if plan.left:
        return f"this host's part, to bundle for {' or '.join(project.recipe.build_hosts)}"
    if plan.goal == "bootstrap":
        return f"a tree that is ready to build, {project.workspace.tree}"
    if plan.goal == "test":
        return "a report of the tests"
    if "audit" in plan.stages:
        return f"an audited wheel and its manifest, in {project.options.out}"
    if project.installs:
        return f"the installed project, in {project.options.out}"
    return f"the build's outputs, in {project.builder.output_folders()[0]}"
