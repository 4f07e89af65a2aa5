"""The Windows CPython that the wheels are for."""

import re
from dataclasses import dataclass
from functools import cached_property

from packaging.tags import Tag, compatible_tags, cpython_tags

from woa.errors import UsageError
from woa.toolchain.targets import TARGETS, Target

_MACHINES = {"win_arm64": "arm64", "win_amd64": "x64"}
_OLDEST_MINOR = 8


@dataclass(frozen=True)
class PythonTarget:
    minor: int
    platform: str
    micro: int = 0

    @classmethod
    def parse(cls, python: str, platform: str) -> "PythonTarget":
        version = re.fullmatch(r"3\.([0-9]{1,2})(?:\.([0-9]{1,3}))?", python.strip())
        if not version or int(version[1]) < _OLDEST_MINOR:
            raise UsageError(
                "unknown-python",
                f"{python!r} is not a version of Python from 3.{_OLDEST_MINOR} on",
                "Give the device's version, as in --python 3.10.",
            )
        tag = platform.strip().lower().replace("-", "_")
        if tag not in _MACHINES:
            raise UsageError(
                "unknown-platform",
                f"unknown platform {platform!r}",
                f"Use {' or '.join(_MACHINES)}.",
            )
        return cls(int(version[1]), tag, int(version[2] or 0))

    def __str__(self) -> str:
        return f"Python {self.version} on {self.platform}"

    @property
    def version(self) -> str:
        return f"3.{self.minor}"

    @property
    def abi(self) -> str:
        return f"cp3{self.minor}"

    @property
    def library(self) -> str:
        return f"python3{self.minor}"

    @property
    def machine(self) -> Target:
        return TARGETS[_MACHINES[self.platform]]

    @property
    def host_name(self) -> str:
        return f"windows-{self.machine.name}"

    @cached_property
    def _tags(self) -> list[Tag]:
        version, platforms = (3, self.minor), [self.platform]
        return [
            *cpython_tags(version, [self.abi], platforms),
            *compatible_tags(version, self.abi, platforms),
        ]

    def rank(self, tags: frozenset[Tag]) -> int | None:
        """A wheel's rank.

        pip takes the wheel of the lowest rank. One that does not install has none.
        """
        return next((rank for rank, tag in enumerate(self._tags) if tag in tags), None)
