"""Delivers wheels to an output folder, in which woa replaces only its own."""

import hashlib
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path

from woa.engine.delivery.files import is_own, own_file
from woa.errors import WoaError
from woa.formats.zip.content import Content
from woa.python.build.cross.tagging import is_cross_built
from woa.system.files import sha256_of
from woa.system.home import Home
from woa.system.progress import SILENT
from woa.wheels.wheel import Wheel


def write_wheel(home: Home, wheel: Path, target: Path) -> None:
    """Copy a wheel. Somebody else's at `target` stays: in silence if it has the same files."""
    if target.exists() and not is_woas(home, target) and _contents(target) == _contents(wheel):
        return
    with own_file(target, home, SILENT, looks_own=partial(_was_built, home), refuse=True) as new:
        shutil.copyfile(wheel, new)


def is_woas(home: Home, wheel: Path) -> bool:
    """Whether woa wrote the file, and nobody has changed it."""
    return is_own(wheel, home, partial(_was_built, home))


def provenance_file(home: Home, wheel: Path) -> Path:
    return Path(home.wheelhouse, "built", f"{sha256_of(wheel)}.json")


def _was_built(home: Home, wheel: Path) -> bool:
    with suppress(WoaError):
        return provenance_file(home, wheel).is_file() or is_cross_built(wheel)
    return False


def _contents(path: Path) -> dict[str, bytes] | None:
    """The hash of each member but RECORD. None for what is no wheel."""
    with suppress(WoaError, OSError), Wheel(path) as wheel:
        return {
            member.name: hashlib.sha256(b"".join(Content(wheel, member).pieces())).digest()
            for member in wheel
            if wheel.is_recorded(member.name)
        }
    return None
