"""The DLLs that a wheel gets from the wheels that it requires, as PyQt6 does from PyQt6-Qt6."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from woa.errors import UsageError
from woa.formats.windows_dlls import loader_name
from woa.wheels.metadata import REQUIRES, Headers
from woa.wheels.wheel import Wheel

_MACHINES = {"win_arm64": "ARM64", "win_amd64": "AMD64", "win32": "x86"}
# These say nothing about what a package holds.
_COMMON_WORDS = {"api", "bin", "core", "lib", "libs", "python", "runtime", "sdk", "win", "windows"}
_SHORTEST_WORD = 3


class Suppliers:
    """A wheel's requirements. Those among `others` are read; of the rest, only names are known."""

    def __init__(self, wheel: Wheel, others: Sequence[Path]) -> None:
        self._wheel = wheel
        self._others = others

    def has(self, dll: str) -> bool:
        return loader_name(dll) in self._contents[0]

    @property
    def unseen(self) -> list[str]:
        """The projects that are required, and whose wheels are not at hand."""
        return self._contents[1]

    def likely_source(self, dll: str) -> str | None:
        """The unseen project with a word of whose name the DLL's begins: Qt6Core, PyQt6-Qt6."""
        ignored = _COMMON_WORDS | set(self._wheel.project.split("-"))
        for project in self.unseen:
            for word in set(project.split("-")) - ignored:
                if len(word) >= _SHORTEST_WORD and dll.lower().startswith((word, f"lib{word}")):
                    return project
        return None

    @cached_property
    def _contents(self) -> tuple[set[str], list[str]]:
        files: set[str] = set()
        unseen = []
        platforms = {tag.platform for tag in self._wheel.tags}
        required = list(_requirements(self._wheel))
        done = {self._wheel.project}
        # The list grows, as requirements have their own.
        for requirement in required:
            project = canonicalize_name(requirement.name)
            if project in done:
                continue
            done.add(project)
            unseen.append(project)
            for path in self._others:
                if canonicalize_name(path.name.partition("-")[0]) != project:
                    continue
                # A wheel that cannot be read is reported by its own audit.
                with suppress(UsageError), Wheel(path) as other:
                    theirs = {tag.platform for tag in other.tags}
                    suits = theirs & platforms or "any" in theirs | platforms
                    if suits and requirement.specifier.contains(other.version, prereleases=True):
                        files |= {member.name.rpartition("/")[2].lower() for member in other}
                        required += _requirements(other)
                        unseen.pop()
                        break
        return files, [str(project) for project in unseen]


def _requirements(wheel: Wheel) -> Iterator[Requirement]:
    """What is installed with a wheel on Windows, without extras. The audit reports bad lines."""
    platform = min(tag.platform for tag in wheel.tags)
    windows = {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt", "extra": ""}
    windows["platform_machine"] = _MACHINES.get(platform, "ARM64")
    with suppress(UsageError):
        for line in Headers(wheel.info("METADATA")).values(REQUIRES):
            with suppress(ValueError):
                requirement = Requirement(line)
                if requirement.marker is None or requirement.marker.evaluate(windows):
                    yield requirement
