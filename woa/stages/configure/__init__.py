"""Gets the main source ready: its own script, links, woa's bazelrc, edits and run_test.sh."""

from pathlib import Path

from woa.builders.bazel import named_version as named_bazel
from woa.builders.bazel import probe
from woa.builders.bazel.command_line import (
    bazel_major,
    own_flags,
    rc_file,
    require_bazel,
    takes_rc_file,
    testing_command,
    wheel_hash_file,
)
from woa.builders.bazel.offline import offline_flags, write_offline_rule
from woa.builders.bazel.script import script_for
from woa.builders.commands import in_build_folder
from woa.formats.bazelrc import rc_lines
from woa.jobs.steps import Call, Job, Run, Step, Write
from woa.recipes.compiler import cross_toolchain
from woa.recipes.setup import Setup
from woa.stages.configure import edits, links
from woa.system.process import Command
from woa.system.text import read_text
from woa.toolchain.export import bazel as cross


def plan(setup: Setup) -> list[Job]:
    recipe = setup.recipe
    jobs = [named_bazel.plan(setup)] if setup.source_names_bazel else []
    jobs += [_project_script(setup)] if recipe.configure.command else []
    jobs += [links.plan(setup, name, goal) for name, goal in recipe.configure.links.items() if goal]
    if recipe.bazel.targets and (files := _bazel_files(setup)):
        jobs.append(Job("bazelrc", files))
    jobs += [edits.plan(setup, name, edit) for name, edit in recipe.edits.items() if edit.add]
    if recipe.bazel.targets and recipe.test.targets and setup.host.name == recipe.target:
        hash_file = wheel_hash_file(setup) if recipe.test.install_wheel else None
        script = script_for(testing_command(setup), hash_file)
        jobs.append(Job("run_test.sh", [Write(setup.workspace / "run_test.sh", script)]))
    return jobs


def _project_script(setup: Setup) -> Job:
    """Its standard input is closed, so any question left open takes its default."""
    configure, main = setup.recipe.configure, setup.recipe.main_source
    command = Command(setup.words(configure.command), setup.tree, setup.environment(configure.env))
    outputs = [setup.tree / name for name in setup.words(configure.outputs)]
    run = Run("configuring", command, outputs)
    return Job(
        "script",
        in_build_folder(setup, [run]) if setup.recipe.build.commands else [run],
        lambda session: [session.facts.get(f"{kind}.{main}") for kind in ("sources", "patches")],
    )


def _bazel_files(setup: Setup) -> list[Step]:
    bazel = setup.recipe.bazel
    if bazel.rc or bazel.toolchain != "own" or bazel.stub_rules or bazel.probe:
        require_bazel(setup, (0, 18), "each of bazel.rc, stub-rules, probe and woa's toolchain")
    if not takes_rc_file(setup):
        return []
    steps: list[Step] = []
    flags = own_flags(setup)
    if toolchain := cross_toolchain(setup):
        repository = setup.workspace / "toolchain"
        files = cross.repository_files(toolchain, relocatable=True)
        steps += [Write(repository / name, text) for name, text in files.items()]
        flags += cross.bazel_flags(toolchain, repository, bazel_major(setup))
    if bazel.stub_rules:
        stubs = setup.workspace / "stub-rules"
        steps += [Write(stubs / name, text) for name, text in cross.stub_rule_files().items()]
        flags += cross.stub_rule_flags(stubs, bazel_major(setup))
    if bazel.probe:
        steps += probe.files(setup)
        flags += probe.flags(setup)
    if offline := offline_flags(setup):
        steps.append(Call("keep Bazel off the network", lambda _: write_offline_rule(setup)))
        flags += offline
    text = "# Written by woa.\n" + rc_lines("build", flags)
    if bazel.rc:
        text += "\n" + read_text(Path(bazel.rc))
    return [*steps, Write(rc_file(setup), text)]
