"""What the builders share that configure a folder of woa's, one for each profile."""

from functools import cached_property
from pathlib import Path, PurePath

from woa.builders.build_command import BuildCommand
from woa.builders.builder import Builder
from woa.builders.cross_files import cross_placeholders
from woa.builders.project import Project
from woa.engine.session import Follower
from woa.engine.steps import Run
from woa.recipes.names import PROFILES, Profile
from woa.recipes.templates import Values
from woa.system.files import remove
from woa.system.process import Argv, Command


class OutOfTreeBuilder(Builder):
    def __init__(self, project: Project) -> None:
        assert project.recipe.build_system
        self._project = project
        self._files = project.workspace.toolchain
        self._option_templates = project.recipe.build_system.options

    def placeholders(self) -> Values:
        return cross_placeholders(self._project.toolset)

    def output_folders(self) -> list[PurePath]:
        return [self._folder]

    def installs(self) -> bool:
        return True

    def start_afresh(self) -> None:
        for profile in PROFILES:
            remove(Path(self._folder_of(profile)))

    @property
    def _options(self) -> list[str]:
        return self._project.placeholders.words(self._option_templates)

    @cached_property
    def _folder(self) -> PurePath:
        return self._folder_of(self._project.profile)

    def _folder_of(self, profile: Profile | None) -> PurePath:
        name = "build" if profile in (None, "release") else f"build-{profile}"
        return self._project.workspace.root / name

    def _command(self, title: str, words: Argv, follow: Follower | None = None) -> BuildCommand:
        environment = self._project.environment
        command = Command(words, self._project.workspace.tree, environment.variables())
        return BuildCommand(environment, Run(title, command, follow=follow))
