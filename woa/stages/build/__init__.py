"""Runs Bazel or the recipe's commands, every time: only they know whether sources have changed."""

from woa.builders.bazel import probe
from woa.builders.bazel.command_line import build_command
from woa.builders.bazel.progress import follow
from woa.builders.commands import in_build_folder
from woa.jobs.steps import Job, Run
from woa.recipes.setup import Setup
from woa.system.process import Command


def plan(setup: Setup) -> list[Job]:
    if setup.recipe.build.commands:
        return [_commands(setup)]
    build = Run("building", build_command(setup, f"--jobs={setup.jobs}"), follow=follow)
    jobs = [probe.plan(setup)] if setup.recipe.bazel.probe else []
    return [*jobs, Job("build", [build], always=True)]


def _commands(setup: Setup) -> Job:
    lines = [setup.words(words) for words in setup.recipe.build.commands]
    lines[-1] += setup.options.flags
    runs = [Run("building", Command(words, env=setup.environment())) for words in lines if words]
    return Job("build", in_build_folder(setup, runs), always=True)
