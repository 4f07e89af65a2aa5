"""The account of a run that lies beside its wheel."""

from collections.abc import Iterable
from pathlib import Path

from woa import __version__
from woa.formats.stored import read_stored, write_stored
from woa.jobs.facts import (
    BUILT,
    DELIVERED_WHEEL,
    FIXED_WHEEL,
    PATCHES,
    SOURCES,
    TOOLS,
    WHEEL_SHA256,
    Facts,
)
from woa.jobs.records import read_record
from woa.recipes.workspace import Workspace
from woa.store.delivered import own_file
from woa.system.progress import Reporter


def write_manifest(
    workspace: Workspace, stages: Iterable[str], facts: Facts, reporter: Reporter
) -> Path:
    """Write it. A stage that was skipped has the commands and time of the run that did it."""
    file = Path(workspace.root, "manifest.json")
    if delivered := facts.get(DELIVERED_WHEEL):
        file = Path(delivered).with_suffix(".manifest.json")
    wheel = facts.get(FIXED_WHEEL)
    manifest = {
        "woa": __version__,
        "recipe": workspace.recipe.name,
        "host": workspace.host.name,
        "target": workspace.recipe.target,
        "wheel": wheel and {"name": Path(wheel).name, "sha256": facts.get(WHEEL_SHA256)},
        "tools": facts.group(TOOLS),
        "built": facts.group(BUILT),
        "sources": facts.group(SOURCES),
        "patches": facts.group(PATCHES),
        "stages": [_stage(workspace, name) for name in stages],
    }
    if delivered:
        with own_file(file, workspace.host.home, reporter, looks_own=_is_manifest) as new:
            write_stored(new, manifest)
    else:
        write_stored(file, manifest)
    return file


def _is_manifest(file: Path) -> bool:
    return read_stored(file).keys() >= {"woa", "recipe", "stages"}


def _stage(workspace: Workspace, name: str) -> dict[str, object]:
    record = read_record(workspace, name)
    commands = [command for job in record.jobs.values() for command in job.commands]
    return {
        "name": name,
        "finished": record.finished,
        "seconds": record.seconds,
        "commands": commands,
    }
