"""The part of a project that a recipe builds: its folder in the tree, and its targets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from woa.engine.session import Session
from woa.engine.steps import Call, Description, Step
from woa.errors import CommandError, WoaError
from woa.recipes.templates import split_folder
from woa.recipes.workspace import Workspace
from woa.system.advice import about_path

# Ninja's words, and Meson's.
_UNKNOWN = re.compile(
    r"^ninja: error: unknown target '(?P<ninja>.+?)'(?:, did you mean '(?P<near>.+)'\?)?\s*$"
    r"|^ERROR: Can't invoke target `(?P<meson>.+)`: target not found",
    re.MULTILINE,
)


def project_folder(workspace: Workspace, folder: str) -> PurePath:
    source, inside = split_folder(folder)
    return workspace.tree_of(source or workspace.recipe.main_source) / inside


def folder_checks(workspace: Workspace, key: str, folder: str, file: str) -> list[Step]:
    """The step that checks a recipe's `folder`, if it has one, for the project's main `file`."""
    path = project_folder(workspace, folder) / file

    def check(_: Session) -> None:
        if not Path(path).is_file():
            message = f"{workspace.file}: {key}: there is no {path}"
            raise WoaError("no-such-file", message, about_path(path, "file"))

    return [Call(f"check that there is {path}", check)] if folder else []


@dataclass(frozen=True)
class BuildTargets(Step):
    """A command that builds the `targets` which a recipe names under `key_name`."""

    command: Step
    key_name: str
    targets: Sequence[str]

    def describe(self) -> Description:
        return self.command.describe()

    def key(self) -> object:
        return self.command.key()

    def run(self, session: Session) -> None:
        try:
            self.command.run(session)
        except CommandError as error:
            found = _UNKNOWN.search(error.output)
            if not found or (name := found["ninja"] or found["meson"]) not in self.targets:
                raise
            fix = "Give a target's name as the project's build files spell it."
            raise WoaError(
                "no-such-target",
                f"{self.key_name}: the project has no target {name!r}",
                f"Did you mean {found['near']!r}?" if found["near"] else fix,
            ) from error
