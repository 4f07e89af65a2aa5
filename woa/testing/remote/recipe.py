"""A recipe on its way to a device, with the user's files that it names."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from woa.devices.device import Device
from woa.errors import UsageError
from woa.formats.toml import build
from woa.recipes.load import BUILT_IN, find_recipe, read_table
from woa.recipes.model import Recipe
from woa.recipes.workspace import Workspace
from woa.system.files import sha256_of, short_id
from woa.system.home import Home
from woa.system.resources import PATCHES, TOOLCHAINS


@dataclass(frozen=True)
class RemoteRecipe:
    """A recipe that the device knows by `name`, or else its `files`, its own first."""

    name: str
    files: tuple[Path, ...] = ()

    @property
    def digest(self) -> str:
        return json.dumps([self.name, *map(sha256_of, self.files)])

    def send(self, device: Device, home: Home) -> str:
        """Send the files, and return its name there. That stays the same, as does its workspace."""
        if not self.files:
            return self.name
        root = os.path.commonpath([file.parent for file in self.files])
        folder = home.remote_runs / "recipes" / short_id(self.files[0])
        places = [folder / file.relative_to(root) for file in self.files]
        for file, place in zip(self.files, places, strict=True):
            device.send(file, place)
        return str(places[0])


def remote_recipe(workspace: Workspace) -> RemoteRecipe:
    if workspace.file.parent == BUILT_IN:
        return RemoteRecipe(workspace.reference)
    recipe = workspace.recipe
    for name, source in recipe.sources.items():
        tree = source.path or source.copy
        replaced = name == recipe.main_source and workspace.source
        if os.path.isdir(tree) and not (replaced or _is_woas_own(Path(tree))):
            raise UsageError(
                "local-source",
                f"{workspace.file}: sources.{name} is a folder of this machine, "
                "and woa sends no trees",
                "Name the device's checkout with --source, or its recipe by its full path there.",
            )
    named = [patch.file for source in recipe.sources.values() for patch in source.series]
    named += [recipe.bazel.rc, recipe.test.smoke]
    files = [*_lineage(workspace.file), *map(Path, filter(None, named))]
    own = dict.fromkeys(file for file in files if not _is_woas_own(file))
    return RemoteRecipe(workspace.reference, tuple(own))


def _lineage(file: Path) -> Iterator[Path]:
    """The recipe, those that it extends, and their TOML patches, which loading has dissolved."""
    yield file
    own = build(Recipe, read_table(file), file)
    for patch in (patch for source in own.sources.values() for patch in source.series):
        if patch.file.endswith(".toml") and (file.parent / patch.file).is_file():
            yield Path(os.path.normpath(file.parent / patch.file))
    if own.extends:
        yield from _lineage(find_recipe(own.extends, file.parent))


def _is_woas_own(path: Path) -> bool:
    return any(path.is_relative_to(folder) for folder in (BUILT_IN, PATCHES, TOOLCHAINS))
