"""The account of a run that lies beside its wheel."""

from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath

from woa import __version__
from woa.engine.delivery.files import own_file
from woa.engine.facts import (
    BUILD_PACKAGES,
    BUILT,
    DELIVERED_WHEEL,
    FIXED_WHEEL,
    PATCHES,
    SOURCES,
    TOOLS,
    WHEEL_SHA256,
)
from woa.engine.records import read_record
from woa.engine.session import Session
from woa.formats.stored import read_stored, write_stored


def write_manifest(
    root: PurePath, stages: Iterable[str], session: Session, subject: Mapping[str, object]
) -> Path:
    """Write the manifest of the workspace `root`. `subject` says what was built, and for what.

    A stage that was skipped has the commands and the time of the run that did it.
    """
    file, facts = Path(root, "manifest.json"), session.facts
    if delivered := facts.get(DELIVERED_WHEEL):
        file = Path(delivered).with_suffix(".manifest.json")
    wheel = facts.get(FIXED_WHEEL)
    manifest = {
        "woa": __version__,
        **subject,
        "host": session.host.name,
        "wheel": wheel and {"name": Path(wheel).name, "sha256": facts.get(WHEEL_SHA256)},
        "tools": facts.group(TOOLS),
        "built": facts.group(BUILT),
        "sources": facts.group(SOURCES),
        "patches": facts.group(PATCHES),
        **({"build_packages": sorted(it)} if (it := facts.get(BUILD_PACKAGES)) else {}),
        "stages": [_stage(root, name) for name in stages],
    }
    if delivered:
        with own_file(file, session.host.home, session.reporter, looks_own=_is_manifest) as new:
            write_stored(new, manifest)
    else:
        write_stored(file, manifest)
    return file


def _is_manifest(file: Path) -> bool:
    return read_stored(file).keys() >= {"woa", "host", "stages"}


def _stage(root: PurePath, name: str) -> dict[str, object]:
    record = read_record(root, name)
    commands = [command for job in record.jobs.values() for command in job.commands]
    return {
        "name": name,
        "finished": record.finished,
        "seconds": record.seconds,
        "commands": commands,
    }
