"""The cross toolchain that a recipe asks for."""

from pathlib import Path

from woa.recipes.setup import Setup
from woa.toolchain.toolchain import Toolchain, choose_toolchain


def cross_toolchain(setup: Setup) -> Toolchain | None:
    """None where the project brings its own."""
    bazel = setup.recipe.bazel
    if bazel.toolchain == "own" or not bazel.targets:
        return None
    return choose_toolchain(
        setup.host,
        setup.pins,
        flavour=None if bazel.toolchain == "auto" else bazel.toolchain,
        target=setup.recipe.target_arch,
        sdk=Path(bazel.sdk) if bazel.sdk else None,
    )
