"""Chooses the device on which a project's tests run."""

from woa.builders.project import Project
from woa.devices.choose import named_device, open_device
from woa.devices.device import Device
from woa.devices.local import Local
from woa.errors import UsageError
from woa.system.environment import network_environment
from woa.system.progress import Reporter


def choose_device(project: Project, name: str | None, reporter: Reporter) -> Device:
    """The named device, else WOA_DEVICE's, else the target itself or this host's usual one."""
    host, recipe = project.host, project.recipe
    if not recipe.target.startswith("windows"):
        if host.name != recipe.target or (name or "local").lower() != "local":
            raise UsageError(
                "wrong-device",
                f"{recipe.name} is for {recipe.target}, "
                "so its tests run only on such a machine itself",
                "Run this there, without --device.",
            )
        return _this_machine(project)
    name = name or named_device(host) or ("local" if host.name == recipe.target else None)
    device = open_device(name, host, reporter, offline=project.options.offline)
    if not device.can_run(recipe.target_arch):
        raise UsageError(
            "wrong-machine",
            f"the {device.name} device cannot run programs for {recipe.target}",
            "Name a machine that can: --device ssh://USER@HOST.",
        )
    return _this_machine(project) if device.name == Local.name else device


def _this_machine(project: Project) -> Local:
    # Not the build's PATH: its tools hold DLLs that a user's machine would lack.
    variables = network_environment(project.host) | project.environment.of_tools([])
    return Local(project.host, variables, project.workspace.root)
