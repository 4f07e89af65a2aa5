"""Runs the project's own script. Its input is closed, so any question takes its default."""

from pathlib import Path

from woa.builders.project import Project
from woa.formats.stored import read_stored, write_stored
from woa.jobs.facts import PATCHES, SOURCES
from woa.jobs.inputs import declared_inputs, named_files, state_of
from woa.jobs.job import Job
from woa.jobs.session import Session
from woa.jobs.steps import Run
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

    # The script may read any file. What changes during a run is taken for the build's own output.
    record = Path(project.workspace.root, "records/tree.json")

    def is_as_left() -> bool:
        return read_stored(record).get("state") == state_of(home, Path(tree))

    def note_state() -> None:
        write_stored(record, {"state": state_of(home, Path(tree))})

    return Job(NAME, steps, inputs, holds=is_as_left, after_run=note_state)
