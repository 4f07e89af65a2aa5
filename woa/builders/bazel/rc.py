"""woa's bazelrc for a project, and the repositories that it names."""

from pathlib import Path

from woa.builders.bazel import probe, uses
from woa.builders.bazel.command_line import own_flags, rc_file
from woa.builders.bazel.offline import offline_flags, write_offline_rule
from woa.builders.bazel.version import bazel_major, require_bazel, takes_rc_file
from woa.builders.project import Project
from woa.engine.steps import Call, Step, Write
from woa.formats.bazelrc import rc_lines
from woa.system.redact import has_secret
from woa.system.text import read_text
from woa.toolchain.export.bazel import (
    bazel_flags,
    repository_files,
    stub_rule_files,
    stub_rule_flags,
)


def rc_steps(project: Project) -> list[Step]:
    """The writing of all those files. A Bazel before 0.18 gets none."""
    bazel, toolset, workspace = project.recipe.bazel, project.toolset, project.workspace
    if bazel.rc or project.recipe.uses_woas_compiler or bazel.stub_rules or bazel.probe:
        what = "each of bazel.rc, stub-rules, probe and woa's toolchain"
        require_bazel(toolset, (0, 18), what, "take those out of the recipe")
    if not takes_rc_file(toolset):
        return []
    steps: list[Step] = []
    flags = [flag for flag in own_flags(project) if not has_secret(flag)]
    if compiler := toolset.compiler:
        headers = uses.header_folders(project)
        files = repository_files(compiler, relocatable=True, more_headers=headers)
        steps += [Write(workspace.toolchain / name, text) for name, text in files.items()]
        flags += bazel_flags(compiler, workspace.toolchain, bazel_major(toolset))
    if bazel.stub_rules:
        stubs = workspace.root / "stub-rules"
        steps += [Write(stubs / name, text) for name, text in stub_rule_files().items()]
        flags += stub_rule_flags(stubs, bazel_major(toolset))
    if bazel.probe:
        steps += probe.files(workspace)
        flags += probe.flags(workspace)
    if offline := offline_flags(toolset):
        steps.append(Call("keep Bazel off the network", lambda _: write_offline_rule(workspace)))
        flags += offline
    text = "# Written by woa.\n" + rc_lines("build", flags) + uses.rc_text(project)
    if bazel.rc:
        text += "\n" + read_text(Path(bazel.rc))
    return [*steps, *uses.digest_steps(project), Write(rc_file(workspace), text)]
