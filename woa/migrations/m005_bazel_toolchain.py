"""Recipes of the first release chose the compiler with bazel.toolchain and bazel.sdk."""

from pathlib import Path
from typing import Any

from woa.errors import UsageError
from woa.formats.toml import canonical_key

_MOVED = {"toolchain": "flavour", "sdk": "sdk"}


def migrated(recipe: dict[str, Any], file: Path) -> dict[str, Any]:
    """A recipe's table, with those keys moved to [toolchain]."""
    names = {canonical_key(name): name for name in recipe}
    bazel = recipe.get(names.get("bazel", ""))
    if not isinstance(bazel, dict) or _MOVED.keys().isdisjoint(map(canonical_key, bazel)):
        return recipe
    if "toolchain" in names:
        raise UsageError(
            "duplicate-key",
            f"{file}: there is both [toolchain] and bazel.toolchain or bazel.sdk",
            "Keep [toolchain], with the keys flavour and sdk.",
        )
    moved = {key: _MOVED[canonical_key(key)] for key in bazel if canonical_key(key) in _MOVED}
    return recipe | {
        names["bazel"]: {key: value for key, value in bazel.items() if key not in moved},
        "toolchain": {new: bazel[old] for old, new in moved.items()},
    }
