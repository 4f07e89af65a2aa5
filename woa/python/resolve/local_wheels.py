"""Finds wheels of one requirement in folders."""

from collections.abc import Iterable
from pathlib import Path, PurePath

from packaging.requirements import Requirement
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename


def fitting_wheels(
    folders: Iterable[PurePath], wanted: Requirement, platform: str, python: str
) -> list[Path]:
    """The wheels for that platform and version of Python: folder by folder, the newest first."""
    abis = ("none", "abi3", "cp" + python.replace(".", ""))
    found = []
    for folder in folders:
        here = []
        for file in Path(folder).glob("*.whl"):
            try:
                name, version, _, tags = parse_wheel_filename(file.name)
            except InvalidWheelFilename:
                continue
            fits = any(
                tag.platform in (platform, "any") and tag.abi.startswith(abis) for tag in tags
            )
            if fits and name == canonicalize_name(wanted.name) and version in wanted.specifier:
                here.append((version, file))
        found += [file for _, file in sorted(here, reverse=True)]
    return found
