"""Runs the project's own script. Its input is closed, so any question takes its default."""

from pathlib import Path

from woa.builders.project import Project
from woa.builders.watching import watch_sources
from woa.engine.facts import PATCHES, SOURCES
from woa.engine.inputs import declared_inputs, named_files
from woa.engine.job import Job
from woa.engine.session import Session
from woa.engine.steps import Call, Run
from woa.sources.users_repository import head_of
from woa.system.process import Command

NAME = "script"


def plan(project: Project) -> Job:
    configure, main, home = project.recipe.configure, project.recipe.main_source, project.host.home
    tree, words = project.workspace.tree, project.placeholders.words
    command = Command(words(configure.command), tree, project.environment.variables(configure.env))
    outputs = [tree / name for name in words(configure.outputs)]
    steps = project.builder.script_steps(Run("configuring", command, outputs))
    folder = tree / project.placeholders.text(project.recipe.build.folder)

    def inputs(session: Session) -> object:
        return [
            [session.facts.get(SOURCES[main]), session.facts.get(PATCHES[main])],
            head_of(Path(tree), session.toolset.git),
            named_files(Command(command.argv, folder, command.env), outputs),
            declared_inputs(home, tree, words(configure.inputs), "configure.inputs"),
        ]

    if configure.inputs:
        return Job(NAME, steps, inputs)

    # The script may read any file.
    record = project.workspace.root / "records/script-sources.json"
    watch = watch_sources(project, record, None, writes_in=[])
    note = Call("note what the sources hold", lambda _: watch.save())
    return Job(NAME, [note, *steps], inputs, holds=lambda: not watch.changes, after_run=watch.end)
