"""Installs the Bazel that the source names, which nobody knows until the source is there."""

import shutil
from dataclasses import asdict
from pathlib import Path

from woa.engine.job import Job
from woa.engine.session import Session
from woa.engine.steps import Call, Install
from woa.errors import WoaError
from woa.recipes.tools import official_bazel_named_in
from woa.recipes.toolset import Toolset
from woa.store.pins import Pin
from woa.store.store import tool_dir
from woa.system.files import staged


def plan(toolset: Toolset) -> Job:
    file = Path(toolset.workspace.tree / toolset.recipe.bazel.version_file)

    def provide(session: Session) -> None:
        pin = _pin(toolset, file)
        Install([pin]).run(session)
        program = tool_dir(toolset.host.home, pin) / (pin.marker or toolset.bazel.name)
        with staged(Path(toolset.bazel)) as partial:
            shutil.copy(program, partial)
        session.made(toolset.bazel)

    def inputs(session: Session) -> object:
        return [asdict(_pin(toolset, file)), toolset.bazel, toolset.options.require_pins]

    text = (
        f"install the Bazel that {toolset.workspace.tree / toolset.recipe.bazel.version_file} names"
    )
    return Job("bazel", [Call(f"{text} as {toolset.bazel}", provide)], inputs)


def _pin(toolset: Toolset, file: Path) -> Pin:
    platform = toolset.tools["bazel"].choice.platform or toolset.host.name
    own = "give the folder of your own copy as tools.bazel.path."
    if not (version := official_bazel_named_in(file)):
        raise WoaError(
            "bad-bazelversion",
            f"{file} is missing or names no release of Bazel",
            f'Set bazel.version-file = "" and tools.bazel.version, or {own}',
        )
    if pin := toolset.pins.get("bazel", platform, version):
        return pin
    pinned = [
        one.version for one in toolset.pins if (one.name, one.platform) == ("bazel", platform)
    ]
    raise WoaError(
        "no-pin",
        f"{file} names Bazel {version}, and woa has no pin of it for {platform}, "
        f"only of {', '.join(pinned)}",
        f"Add one with --pins FILE or as [[tool]] in your recipe, or {own}",
    )
