"""Wheels in the output folder that resolving must not see: the damaged and the outdated."""

from collections.abc import Collection
from pathlib import Path

from packaging.version import Version

from woa.formats.zip.content import Content
from woa.formats.zip.layout import DEFLATED, STORED
from woa.formats.zip.reader import DamagedZip, ZipReader
from woa.python.resolve.files import local_files
from woa.python.wheel_context import WheelContext
from woa.system.files import remove, replace, unused_name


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


class UnusableWheels:
    """Those for the target that the output folder holds when a run starts.

    The `outdated` ones are woa's own, and are not what a run from nothing would put there.
    """

    def __init__(self, context: WheelContext, outdated: Collection[Path] = ()) -> None:
        self.outdated = outdated
        self._reporter = context.reporter
        held = local_files([context.out] if context.out.is_dir() else [], context.target)
        self.releases: dict[Path, tuple[str, Version]] = {
            path: release
            for release, files in held.items()
            for path in (Path(file.location) for file in files if file.is_wheel)
            if path in outdated or (path.is_file() and is_damaged(path))
        }

    def of(self, name: str, version: str = "") -> list[Path]:
        """Those of a package. An empty `version` stands for any."""
        return [
            path
            for path, release in self.releases.items()
            if release[0] == name and (not version or release[1] == Version(version))
        ]

    def set_aside(self, name: str, version: str) -> None:
        """Delete the outdated ones. A damaged one is renamed, as it may be the user's only copy."""
        for path in self.of(name, version):
            del self.releases[path]
            if path in self.outdated:
                remove(path)
            else:
                replace(path, kept := unused_name(Path(f"{path}.damaged")))
                self._reporter.warn(f"{path.name} was damaged, and is now {kept.name}")
