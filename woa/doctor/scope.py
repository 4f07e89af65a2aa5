"""The stages that are about to run, and the facts that several checks share."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from woa.builders.builder import Demands
from woa.builders.project import Project
from woa.doctor.programs import version_of
from woa.recipes.tools import Tool
from woa.system.host import Host
from woa.system.text import read_text
from woa.system.visual_studio import VisualStudio, find_visual_studio, visual_studio_at

# The stages that run a compiler or a build tool, and those of them that are for the main source.
_BUILDING = {"python", "configure", "build", "test"}
_COMPILING = {"bazel", *_BUILDING}


@dataclass(frozen=True)
class Scope:
    """What doctor looks at: a project, and those of its stages that are to run."""

    project: Project
    stages: Collection[str]
    sources_pending: bool = False

    @property
    def host(self) -> Host:
        return self.project.host

    @property
    def compiles(self) -> bool:
        return not _COMPILING.isdisjoint(self.stages)

    @property
    def builds(self) -> bool:
        """Whether the main source is built here, or a bootstrap prepares that."""
        return not _BUILDING.isdisjoint(self.stages)

    @cached_property
    def demands(self) -> Demands:
        return self.project.builder.demands() if self.compiles else Demands()

    @property
    def bazel_finds_compiler(self) -> bool:
        """Whether Bazel looks for Visual Studio and LLVM itself, having no toolchain of woa's."""
        own = self.builds and not self.project.recipe.uses_woas_compiler
        return (
            self.host.is_windows and self.demands.finds_compiler and (own or "bazel" in self.stages)
        )

    @cached_property
    def tools(self) -> dict[str, Tool]:
        return self.project.toolset.tools if self.compiles or "tools" in self.stages else {}

    @cached_property
    def tool_versions(self) -> dict[str, str | None]:
        """Each tool's version: "" if it is unknown, and None if the tool does not answer."""
        return {name: version_of(tool, self.host) for name, tool in self.tools.items()}

    @cached_property
    def visual_studio(self) -> VisualStudio | None:
        choice = self.project.recipe.visual_studio
        if not (self.compiles and self.host.is_windows):
            return None
        if choice.path:
            return visual_studio_at(Path(choice.path))
        return find_visual_studio(self.host, choice.year) if choice.year else None

    @cached_property
    def flags(self) -> str:
        """Whatever reaches the main build as an option, on one line."""
        recipe = self.project.recipe
        rc = re.sub(r"#.*", "", read_text(Path(recipe.bazel.rc))) if recipe.bazel.rc else ""
        words = [
            *recipe.bazel.startup,
            *rc.split(),
            *recipe.bazel.flags,
            *self.project.options.flags,
        ]
        settings = [*recipe.configure.env.values(), *recipe.vars.values()]
        return " ".join([*settings, *words])
