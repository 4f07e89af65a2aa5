"""Loads a project, with the builder that its recipe chooses."""

from collections.abc import Callable

from woa.builders.autotools.builder import AutotoolsBuilder
from woa.builders.bazel.builder import BazelBuilder
from woa.builders.builder import Builder
from woa.builders.cmake.builder import CMakeBuilder
from woa.builders.commands import CommandBuilder
from woa.builders.meson.builder import MesonBuilder
from woa.builders.project import Project
from woa.recipes.load import find_recipe, load_recipe
from woa.recipes.model import BuilderName
from woa.recipes.options import Options
from woa.system.host import Host

_BUILDERS: dict[BuilderName, Callable[[Project], Builder]] = {
    "bazel": BazelBuilder,
    "cmake": CMakeBuilder,
    "meson": MesonBuilder,
    "autotools": AutotoolsBuilder,
    "build": CommandBuilder,
}


def load_project(reference: str | None, host: Host, options: Options | None = None) -> Project:
    """The project that a built-in name, a file or a folder stands for."""
    file = find_recipe(reference)
    recipe = load_recipe(file)
    return Project(recipe, file, host, options or Options(), _BUILDERS[recipe.builders[0]])
