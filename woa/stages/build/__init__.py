"""Has the recipe's builder build, checks what it made, and installs that if the builder can."""

from woa.builders.project import Project
from woa.jobs.job import Job
from woa.jobs.steps import Call
from woa.stages.build.binaries import NewBinaries


def plan(project: Project) -> list[Job]:
    builder, target = project.builder, project.recipe.target
    binaries = NewBinaries(project.workspace, builder)
    steps = [
        Call("note the time", lambda _: binaries.note_start()),
        *builder.build_steps(),
        Call(
            f"check that the binaries made since then are for {target}", lambda _: binaries.check()
        ),
    ]
    jobs = [*builder.probe_jobs(), Job("build", steps, lambda _: target, always=True)]
    if project.options.out:
        jobs += builder.install_jobs(project.options.out)
    return jobs
