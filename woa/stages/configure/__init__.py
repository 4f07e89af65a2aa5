"""Gets the main source ready: its own script, links, the builder's part, and edits."""

from woa.builders.project import Project
from woa.jobs.facts import PATCHES, SOURCES
from woa.jobs.job import Job
from woa.jobs.session import Session
from woa.jobs.steps import Run
from woa.stages.configure import edits, links, named_bazel
from woa.system.process import Command


def plan(project: Project) -> list[Job]:
    recipe, builder = project.recipe, project.builder
    jobs = builder.toolchain_jobs()
    if project.toolset.source_names_bazel:
        jobs.append(named_bazel.plan(project.toolset))
    if recipe.configure.command:
        jobs.append(_script(project))
    for name, target in recipe.configure.links.items():
        if target:
            jobs.append(links.plan(project.workspace, project.placeholders, name, target))
    jobs += builder.configure_jobs()
    jobs += [edits.plan(project, name, edit) for name, edit in recipe.edits.items() if edit.add]
    return jobs


def _script(project: Project) -> Job:
    """The project's own script. Its input is closed, so any question takes its default."""
    configure, main = project.recipe.configure, project.recipe.main_source
    tree, words = project.workspace.tree, project.placeholders.words
    command = Command(words(configure.command), tree, project.environment.variables(configure.env))
    script = Run("configuring", command, [tree / name for name in words(configure.outputs)])

    def inputs(session: Session) -> object:
        return [session.facts.get(SOURCES[main]), session.facts.get(PATCHES[main])]

    return Job("script", project.builder.script_steps(script), inputs)
