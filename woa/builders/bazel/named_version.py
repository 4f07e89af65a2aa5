"""Installs the Bazel that the source names, which nobody knows until the source is there."""

import shutil
from pathlib import Path

from woa.errors import WoaError
from woa.jobs.session import Session
from woa.jobs.steps import Call, Install, Job
from woa.recipes.setup import Setup
from woa.recipes.tools import official_bazel_named_in
from woa.store.pins import Pin
from woa.store.store import tool_dir
from woa.system.files import staged


def plan(setup: Setup) -> Job:
    file = Path(setup.tree / setup.recipe.bazel.version_file)

    def provide(session: Session) -> None:
        pin = _pin(setup, file)
        Install([pin]).run(session)
        program = tool_dir(setup.host.home, pin) / (pin.marker or setup.bazel.name)
        with staged(Path(setup.bazel)) as partial:
            shutil.copy(program, partial)
        session.made(setup.bazel)

    def inputs(session: Session) -> object:
        return [repr(_pin(setup, file)), setup.options.require_pins]

    text = f"install the Bazel that {setup.tree / setup.recipe.bazel.version_file} names"
    return Job("bazel", [Call(f"{text} as {setup.bazel}", provide)], inputs)


def _pin(setup: Setup, file: Path) -> Pin:
    platform = setup.tools["bazel"].choice.platform or setup.host.name
    own = "give the folder of your own copy as tools.bazel.path."
    if not (version := official_bazel_named_in(file)):
        raise WoaError(
            "bad-bazelversion",
            f"{file} is missing or names no release of Bazel",
            f'Set bazel.version-file = "" and tools.bazel.version, or {own}',
        )
    if pin := setup.pins.get("bazel", platform, version):
        return pin
    pinned = [one.version for one in setup.pins if (one.name, one.platform) == ("bazel", platform)]
    raise WoaError(
        "no-pin",
        f"{file} names Bazel {version}, and woa has no pin of it for {platform}, "
        f"only of {', '.join(pinned)}",
        f"Add one with --pins FILE or as [[tool]] in your recipe, or {own}",
    )
