"""The stages that are about to run, and the facts that several checks share."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from woa.doctor.programs import version_of
from woa.recipes.setup import Setup
from woa.recipes.tools import Tool
from woa.system.host import Host
from woa.system.text import read_text
from woa.system.visual_studio import VisualStudio, find_visual_studio, visual_studio_at

# The stages that run a compiler or a build tool, and those of them that are for the main source.
_BUILDING = {"python", "configure", "build", "test"}
_COMPILING = {"bazel", *_BUILDING}


@dataclass(frozen=True)
class Scope:
    setup: Setup
    stages: Collection[str]
    sources_pending: bool = False

    @property
    def host(self) -> Host:
        return self.setup.host

    @property
    def compiles(self) -> bool:
        return not _COMPILING.isdisjoint(self.stages)

    @property
    def builds(self) -> bool:
        """True also for a bootstrap that prepares the build on this host."""
        return not _BUILDING.isdisjoint(self.stages)

    @property
    def runs_bazel(self) -> bool:
        return self.compiles and bool(self.setup.recipe.bazel.targets)

    @property
    def bazel_finds_compiler(self) -> bool:
        """Bazel's own search for Visual Studio and LLVM is used, and not a toolchain of woa's."""
        own = self.builds and self.setup.recipe.bazel.toolchain == "own"
        return self.host.is_windows and self.runs_bazel and (own or "bazel" in self.stages)

    @cached_property
    def tools(self) -> dict[str, Tool]:
        return self.setup.tools if self.compiles or "tools" in self.stages else {}

    @cached_property
    def tool_versions(self) -> dict[str, str | None]:
        """None for a tool of the user's that does not answer; "" where the version is unknown."""
        return {name: version_of(tool, self.setup) for name, tool in self.tools.items()}

    @cached_property
    def visual_studio(self) -> VisualStudio | None:
        choice = self.setup.recipe.visual_studio
        if not (self.compiles and self.host.is_windows):
            return None
        if choice.path:
            return visual_studio_at(Path(choice.path))
        return find_visual_studio(self.host, choice.year) if choice.year else None

    @cached_property
    def flags(self) -> str:
        """Whatever reaches the main build as an option, on one line."""
        recipe = self.setup.recipe
        rc = re.sub(r"#.*", "", read_text(Path(recipe.bazel.rc))) if recipe.bazel.rc else ""
        words = [*recipe.bazel.startup, *rc.split(), *recipe.bazel.flags, *self.setup.options.flags]
        settings = [*recipe.configure.env.values(), *recipe.vars.values()]
        return " ".join([*settings, *words])
