"""What jobs find out, and hand on to later jobs and the manifest.

The keys and the shapes of the values are part of the stage records' format.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypedDict, TypeVar, cast

T = TypeVar("T")


@dataclass(frozen=True)
class Fact(Generic[T]):
    """The key of a value of type T."""

    key: str


@dataclass(frozen=True)
class FactGroup(Generic[T]):
    """Facts of one kind, one for each name."""

    prefix: str

    def __getitem__(self, name: str) -> Fact[T]:
        return Fact(f"{self.prefix}.{name}")


class ToolOrigin(TypedDict, total=False):
    """Where a tool came from.

    A pinned tool has a `platform` and a `sha256`, and the user's own a `path`.
    """

    version: str
    platform: str
    sha256: str
    path: str


class SourceOrigin(TypedDict, total=False):
    """Where a source came from. It has the keys of one kind: path, copy, archive or url."""

    path: str
    copy: str
    archive: str
    sha256: str
    url: str
    branch: str | None
    commit: str


class PatchState(TypedDict):
    patch: str
    id: str
    applied: bool


class BuiltFile(TypedDict, total=False):
    """What woa built for its own use.

    A Bazel has a `key` and a `sha256`, and a requirement the name of its `wheel`.
    """

    key: str
    sha256: str
    wheel: str


TOOLS: FactGroup[ToolOrigin] = FactGroup("tools")
SOURCES: FactGroup[SourceOrigin] = FactGroup("sources")
PATCHES: FactGroup[list[PatchState]] = FactGroup("patches")
BUILT: FactGroup[BuiltFile] = FactGroup("built")
# The wheel's path as it was packaged, once it is fixed, and in the output folder.
PACKAGED_WHEEL: Fact[str] = Fact("packaged")
FIXED_WHEEL: Fact[str] = Fact("wheel")
DELIVERED_WHEEL: Fact[str] = Fact("delivered")
WHEEL_SHA256: Fact[str] = Fact("wheel-sha256")
# The output folder, if the build installed anything there.
INSTALLED: Fact[str] = Fact("installed")
# What a wheel's build asked for, and what its venv then held: each release with its files' digest.
BUILD_REQUIRES: Fact[list[str]] = Fact("build-requires")
BUILD_PACKAGES: Fact[dict[str, str]] = Fact("build-packages")
WHEEL_WARNINGS: Fact[list[str]] = Fact("wheel-warnings")
# The name of the venv that serves a request of `woa python`.
ENVIRONMENT: Fact[str] = Fact("environment")


class Facts:
    """Values by their facts. `stored` is the form that they have in a record."""

    def __init__(self, stored: Mapping[str, Any] | None = None) -> None:
        self.stored = dict(stored or {})

    def __getitem__(self, fact: Fact[T]) -> T:
        return cast(T, self.stored[fact.key])

    def __setitem__(self, fact: Fact[T], value: T) -> None:
        self.stored[fact.key] = value

    def get(self, fact: Fact[T]) -> T | None:
        return self.stored.get(fact.key)

    def group(self, group: FactGroup[T]) -> dict[str, T]:
        """The group's values by name."""
        start = f"{group.prefix}."
        items = self.stored.items()
        return {key.removeprefix(start): value for key, value in items if key.startswith(start)}
