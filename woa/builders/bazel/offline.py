"""Keeps Bazel's downloader off the network under --offline."""

from pathlib import Path, PurePath

from woa.builders.bazel.command_line import bazel_major
from woa.recipes.setup import Setup
from woa.system.files import write_file


def offline_flags(setup: Setup) -> list[str]:
    """The repository cache and --distdir still serve."""
    if not (setup.options.offline and bazel_major(setup) >= 4):
        return []
    return [f"--experimental_downloader_config={_rule_file(setup).as_posix()}"]


def write_offline_rule(setup: Setup) -> None:
    write_file(Path(_rule_file(setup)), "block *\n")


def _rule_file(setup: Setup) -> PurePath:
    return setup.workspace / "offline.cfg"
