"""A recipe on one host, as the parts that the rest of woa works with."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from woa.builders.builder import Builder
from woa.prefix.search import search_variables
from woa.recipes import prefixes
from woa.recipes.environment import Environment
from woa.recipes.hardware import Hardware
from woa.recipes.model import Recipe
from woa.recipes.names import Profile
from woa.recipes.options import Options
from woa.recipes.placeholders import Placeholders
from woa.recipes.toolset import Toolset
from woa.recipes.workspace import Workspace
from woa.system.host import Host


@dataclass(frozen=True)
class Project:
    """Joins the parts, and does nothing itself. A function that needs one part takes that part.

    Making one writes nothing. For a host that is not live it reads only the recipe's files.
    """

    recipe: Recipe
    file: Path
    host: Host
    options: Options
    builder_class: Callable[["Project"], Builder]

    @cached_property
    def builder(self) -> Builder:
        return self.builder_class(self)

    @cached_property
    def profile(self) -> Profile | None:
        return self.builder.profile()

    @property
    def installs(self) -> bool:
        """Whether the build ends in an installed prefix, by its builder or by `[install]`."""
        return self.builder.installs() or bool(self.recipe.install)

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self.recipe, self.file, self.host, self.options.source)

    @cached_property
    def toolset(self) -> Toolset:
        return Toolset(self.workspace, self.options)

    @cached_property
    def hardware(self) -> Hardware:
        return Hardware(self.recipe, self.host, self.options.jobs)

    @cached_property
    def placeholders(self) -> Placeholders:
        values = dict(self.builder.placeholders())
        if self.recipe.uses:
            values["uses"] = prefixes.used(self.workspace)
        return Placeholders(self.toolset, self.hardware, values)

    @cached_property
    def environment(self) -> Environment:
        def variables() -> dict[str, str]:
            return {**search_variables(self.workspace), **self.builder.variables()}

        return Environment(self.toolset, self.placeholders, variables)
