"""Finds wheels for a recipe's target in folders."""

from collections.abc import Iterable
from pathlib import Path, PurePath

from packaging.requirements import Requirement
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename

from woa.recipes.setup import Setup


def fitting_wheels(setup: Setup, folders: Iterable[PurePath], wanted: Requirement) -> list[Path]:
    """Folder by folder, the highest version first."""
    platforms = (setup.recipe.wheel_platform, "any")
    abis = ("none", "abi3", "cp" + setup.recipe.python.version.replace(".", ""))
    found = []
    for folder in folders:
        here = []
        for file in Path(folder).glob("*.whl"):
            try:
                name, version, _, tags = parse_wheel_filename(file.name)
            except InvalidWheelFilename:
                continue
            fits = any(tag.platform in platforms and tag.abi.startswith(abis) for tag in tags)
            if fits and name == canonicalize_name(wanted.name) and version in wanted.specifier:
                here.append((version, file))
        found += [file for _, file in sorted(here, reverse=True)]
    return found
