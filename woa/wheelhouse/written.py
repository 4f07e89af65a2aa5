"""Which wheels in output folders are woa's own, and so may be replaced or deleted."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from woa.errors import WoaError
from woa.formats.stored import read_stored, write_stored
from woa.formats.zip.content import Content
from woa.system.files import copy_file, sha256_of
from woa.system.home import Home
from woa.wheelhouse.tagging import is_cross_built
from woa.wheels.wheel import Wheel


def write_wheel(home: Home, wheel: Path, target: Path) -> None:
    """Copy a wheel. Somebody else's at `target` stays: in silence if it has the same files."""
    if target.exists() and not is_woas(home, target):
        if _contents(target) == _contents(wheel):
            return
        raise WoaError(
            "not-woas-file",
            f"{target} is in the way, and woa did not write it as it is now",
            "Move or delete that file, or give -o another folder.",
        )
    # Before the copy, and with the old hash too, so that a kill leaves no wheel unrecorded.
    hashes = [sha256_of(it) for it in (target, wheel) if it.is_file()]
    write_stored(_record(home, target), {"sha256": hashes})
    copy_file(wheel, target)
    record_written(home, target)


def record_written(home: Home, path: Path) -> None:
    write_stored(_record(home, path), {"sha256": [sha256_of(path)]})


def is_woas(home: Home, path: Path) -> bool:
    """Whether woa wrote the file, and nobody has changed it.

    Where this home has no record, an earlier release or another home may have marked it.
    """
    if not path.is_file():
        return False
    if recorded := read_stored(_record(home, path)).get("sha256"):
        return sha256_of(path) in recorded
    digest = sha256_of(path)
    with suppress(WoaError):
        return Path(home.wheelhouse, "built", f"{digest}.json").is_file() or is_cross_built(path)
    return False


def _record(home: Home, path: Path) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:32]
    return Path(home.wheelhouse, "written", f"{name}.json")


def _contents(path: Path) -> dict[str, bytes] | None:
    """The hash of each member but RECORD. None for what is no wheel."""
    with suppress(WoaError, OSError), Wheel(path) as wheel:
        return {
            member.name: hashlib.sha256(b"".join(Content(wheel, member).pieces())).digest()
            for member in wheel
            if wheel.is_recorded(member.name)
        }
    return None
