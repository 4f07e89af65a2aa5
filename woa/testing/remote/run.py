"""woa test for a recipe whose tests run where it is built, when that is an SSH device."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from woa.builders.choose import load_project
from woa.builders.commands import CommandBuilder
from woa.builders.project import Project
from woa.devices.choose import named_device
from woa.devices.ssh.device import Ssh
from woa.errors import WoaError
from woa.pipeline.workspace import new_log_folder
from woa.recipes.model import Recipe
from woa.recipes.options import Options
from woa.system.host import this_host
from woa.system.progress import Reporter
from woa.testing.outcome import RunOutcome
from woa.testing.remote.client import AgentClient
from woa.testing.remote.protocol import options_for_device
from woa.testing.remote.recipe import RemoteRecipe, remote_recipe
from woa.testing.request import TestRequest


@dataclass(frozen=True)
class RemotePlan:
    """The files to send to a device, and the command to start there."""

    device: str
    send: tuple[Path, ...]
    argv: list[str]


def remote_project(request: TestRequest) -> Project | None:
    """The project, if the device's woa has to build it. Paths are then the device's."""
    run = request.run
    host = run.chosen_host()
    if not (_device_name(request).lower().startswith("ssh://") and (host.live or run.dry_run)):
        return None
    if run.recipe and _is_on_device(run.recipe):
        # Nothing is known of it here but its name.
        name = re.sub(r"[^\w.-]+", "-", PureWindowsPath(run.recipe).stem, flags=re.ASCII)
        return Project(Recipe(name=name), Path(run.recipe), host, Options(), CommandBuilder)
    source = PureWindowsPath(run.source) if run.source else None
    project = load_project(run.recipe, host, Options(source=source))
    recipe = project.recipe
    on_windows = any(name.startswith("windows") for name in recipe.build_hosts)
    foreign = host.name not in recipe.build_hosts or host.name not in recipe.hosts_of("test")
    needs_its_venv = recipe.test.install_wheel and not request.smoke
    if on_windows and recipe.hosts_of("test") and (foreign or needs_its_venv):
        return project
    return None


class RemoteRun:
    """A run on the device that is planned. Nothing connects before `run`."""

    def __init__(self, project: Project, request: TestRequest, reporter: Reporter) -> None:
        self._workspace = project.workspace
        self._reporter = reporter
        self._device = Ssh(_device_name(request), this_host(), reporter, request.run.offline)
        self._options = options_for_device(request)
        named = request.run.recipe
        if named and _is_on_device(named):
            self._recipe = RemoteRecipe(named)
        else:
            self._recipe = remote_recipe(project.workspace)

    @property
    def plan(self) -> RemotePlan:
        files = self._recipe.files
        name = files[0].name if files else self._recipe.name
        return RemotePlan(self._device.name, files, ["woa", "test", name, *self._options])

    def run(self) -> RunOutcome:
        device, workspace = self._device, replace(self._workspace, source=None)
        self._reporter.note(f"{workspace.recipe.name} is built and tested on {device.name}")
        workspace.host.home.create()
        logs = new_log_folder(workspace)
        try:
            outcome = AgentClient(device, self._recipe, self._options, self._reporter).follow(logs)
        except WoaError as error:
            outcome = RunOutcome(failure=error)
        return replace(outcome, fields=outcome.fields | {"device": device.name})


def _device_name(request: TestRequest) -> str:
    return request.device or named_device(this_host())


def _is_on_device(recipe: str) -> bool:
    return PureWindowsPath(recipe).is_absolute() and not os.path.exists(recipe)
