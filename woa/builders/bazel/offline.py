"""Keeps Bazel's downloader off the network under --offline."""

from pathlib import Path, PurePath

from woa.builders.bazel.version import bazel_major
from woa.recipes.toolset import Toolset
from woa.recipes.workspace import Workspace
from woa.system.files import write_file


def offline_flags(toolset: Toolset) -> list[str]:
    """The flag that names the rule. The repository cache and --distdir still serve."""
    if not (toolset.options.offline and bazel_major(toolset) >= 4):
        return []
    return [f"--experimental_downloader_config={_rule_file(toolset.workspace).as_posix()}"]


def write_offline_rule(workspace: Workspace) -> None:
    write_file(Path(_rule_file(workspace)), "block *\n")


def _rule_file(workspace: Workspace) -> PurePath:
    return workspace.root / "offline.cfg"
