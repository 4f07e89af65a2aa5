"""Wheels in the output folder that cannot be unpacked, as after a copy that was cut short."""

import os
from itertools import count
from pathlib import Path

from packaging.version import Version

from woa.formats.zip.content import Content
from woa.formats.zip.layout import DEFLATED, STORED
from woa.formats.zip.reader import DamagedZip, ZipReader
from woa.system.files import replace
from woa.wheelhouse.context import Context
from woa.wheelhouse.files import local_files


def check_wheel(wheel: Path) -> None:
    """Raise `DamagedZip` unless each member matches its CRC."""
    with ZipReader(wheel) as archive:
        for member in archive:
            if member.method in (STORED, DEFLATED):
                Content(archive, member).check()


def is_damaged(wheel: Path) -> bool:
    try:
        check_wheel(wheel)
    except DamagedZip:
        return True
    return False


class DamagedWheels:
    """Those for the target that the output folder holds when a run starts."""

    def __init__(self, context: Context) -> None:
        self._reporter = context.reporter
        held = local_files([context.out] if context.out.is_dir() else [], context.target)
        self.releases: dict[Path, tuple[str, Version]] = {
            path: release
            for release, files in held.items()
            for path in (Path(file.location) for file in files if file.is_wheel)
            if path.is_file() and is_damaged(path)
        }

    def of(self, name: str, version: str = "") -> list[Path]:
        """Those of a package. An empty `version` stands for any."""
        return [
            path
            for path, release in self.releases.items()
            if release[0] == name and (not version or release[1] == Version(version))
        ]

    def set_aside(self, name: str, version: str) -> None:
        """Rename them, so that pip passes over them. One may be the user's only copy."""
        for path in self.of(name, version):
            names = (path.with_name(f"{path.name}.damaged{number or ''}") for number in count())
            kept = next(it for it in names if not os.path.lexists(it))
            replace(path, kept)
            del self.releases[path]
            self._reporter.warn(f"{path.name} was damaged, and is now {kept.name}")
