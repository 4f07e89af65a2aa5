"""Makes a venv of the target's Python, with what the build imports."""

from dataclasses import asdict
from pathlib import Path

from woa.builders.project import Project
from woa.engine.job import Job
from woa.engine.session import Session
from woa.engine.steps import Call, Run, Step
from woa.errors import CommandError, fix_lines
from woa.migrations import m001_venv_key
from woa.python.env.command import venv_command
from woa.recipes.toolset import Toolset
from woa.stages.python.compiled import compiled_step, offered_wheels
from woa.stages.python.installer import Installer
from woa.system.files import copy_file, write_file
from woa.system.process import Command


def plan(project: Project) -> list[Job]:
    installer = Installer(project.environment)
    jobs = [_venv(project.toolset, installer)]
    if project.host.is_windows:
        jobs.append(_import_libraries(project.toolset))
    if project.recipe.python.optional:
        jobs.append(_optional(project.toolset, installer))
    return jobs


def _venv(toolset: Toolset, installer: Installer) -> Job:
    python, venv, program = toolset.recipe.python, toolset.workspace.venv, toolset.program("python")
    create = Command(venv_command([program], venv), None, installer.env)
    steps: list[Step] = [Run("making the venv", create, [venv.python])]
    steps += [compiled_step(installer, name, entry) for name, entry in python.compiled.items()]
    if python.requirements:
        steps.append(_installing(installer, *python.requirements))
    if python.no_deps:
        steps.append(_installing(installer, "--no-deps", *python.no_deps))

    # Not --offline or --find-links themselves: a new venv can make Bazel start over.
    def offered() -> object:
        return [offered_wheels(toolset, entry) for entry in python.compiled.values()]

    compiled = [[name, asdict(entry)] for name, entry in python.compiled.items()]
    contents = [python.version, python.requirements, python.no_deps, compiled]
    return Job(
        "venv",
        steps,
        inputs=lambda _: [program, contents, offered()],
        inputs_only=True,
        former_inputs=lambda _: [program, m001_venv_key.text_of(asdict(python)), offered()],
    )


def _installing(installer: Installer, *arguments: str) -> Step:
    def install(session: Session) -> None:
        installer.install(session, *arguments)

    text = "install from the wheels at hand, or else:"
    return Call(text, install, [installer.command(*arguments)])


def _import_libraries(toolset: Toolset) -> Job:
    """A copy of Python's libs. Its own path may have a space, at which Bazel splits an option."""
    source, target = toolset.program("python").parent / "libs", toolset.workspace.venv.root / "libs"

    def copy(session: Session) -> None:
        for library in Path(source).glob("python*.lib"):
            copy_file(library, Path(target, library.name))
            session.made(target / library.name)

    step = Call(f"copy Python's import libraries from {source} to {target}", copy)
    return Job("libs", [step], lambda _: [source, target])


def _optional(toolset: Toolset, installer: Installer) -> Job:
    wanted = toolset.recipe.python.optional
    # Inside the venv, so that a new venv lacks it.
    marker = Path(toolset.workspace.venv.root, "woa-optional.txt")

    def add(session: Session) -> None:
        marker.unlink(missing_ok=True)
        try:
            installer.install(session, "--no-deps", *wanted)
        except CommandError:
            if not toolset.options.offline:
                raise
            session.reporter.warn(
                f"going on without {', '.join(wanted)}, which the build may need at its end"
                + fix_lines("Run this once without --offline, or give wheels with --find-links.")
            )
        else:
            write_file(marker, "".join(f"{each}\n" for each in wanted))

    text = "install from the wheels at hand, or else (under --offline, a failure is a warning):"
    step = Call(text, add, [installer.command("--no-deps", *wanted)])
    return Job("optional", [step], lambda _: wanted, inputs_only=True, holds=marker.is_file)
