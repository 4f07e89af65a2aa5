"""pip in the build's venv."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from woa.engine.session import Session
from woa.python.model import WheelhouseRequest
from woa.recipes.environment import Environment
from woa.recipes.hardware import Hardware
from woa.recipes.toolset import Toolset
from woa.system.pip import index_options, pip_install
from woa.system.process import Argv, Command


@dataclass(frozen=True)
class Installer:
    """Installs packages in the venv, from the wheels at hand if it can."""

    environment: Environment

    @property
    def env(self) -> dict[str, str]:
        return self.environment.of_tools(["python"])

    def in_venv(self, argv: Argv) -> Command:
        return Command(argv, self.environment.toolset.workspace.root, self.env)

    def command(self, *arguments: str | PurePath) -> Command:
        toolset = self.environment.toolset
        places = index_options(wheel_folders(toolset), toolset.options.offline)
        return self.in_venv(pip_install([toolset.workspace.interpreter], *places, *arguments))

    def install(self, session: Session, *arguments: str | PurePath) -> None:
        """Try the wheels at hand alone first, so that what a bundle holds is not downloaded."""
        if not self.environment.toolset.options.offline:
            alone = self.command("--no-index", *arguments)
            if session.run(alone, "installing from folders", check=False).returncode == 0:
                return
        session.run(self.command(*arguments), "installing")


def wheel_folders(toolset: Toolset) -> list[PurePath]:
    """The user's folders of wheels, and then that of those which woa has built or been handed."""
    return [*toolset.options.find_links, toolset.host.home.wheels]


def wheelhouse_request(session: Session, requirements: Sequence[str]) -> WheelhouseRequest:
    toolset = session.toolset
    return WheelhouseRequest(
        requirements=requirements,
        python=toolset.recipe.python.version,
        out=Path(toolset.host.home.wheels),
        platform=toolset.recipe.wheel_platform,
        find_links=[Path(folder) for folder in toolset.options.find_links],
        offline=toolset.options.offline,
        logs=session.logs,
        jobs=Hardware(toolset.recipe, toolset.host, toolset.options.jobs).jobs,
    )
