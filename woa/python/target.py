"""The Windows CPython that the wheels are for."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.tags import Tag, compatible_tags, cpython_tags

from woa.errors import UsageError
from woa.toolchain.targets import TARGETS, Target

_MACHINES = {"win_arm64": "arm64", "win_amd64": "x64"}
_OLDEST_MINOR = 8
_OLDEST_FREE_THREADED = 13


@dataclass(frozen=True)
class PythonTarget:
    minor: int
    platform: str
    micro: int = 0
    free_threaded: bool = False

    @classmethod
    def parse(cls, python: str, platform: str) -> "PythonTarget":
        version = re.fullmatch(r"3\.([0-9]{1,2})(?:\.([0-9]{1,3}))?(t?)", python.strip().lower())
        if not version or int(version[1]) < _OLDEST_MINOR:
            raise UsageError(
                "unknown-python",
                f"{python!r} is not a version of Python from 3.{_OLDEST_MINOR} on",
                "Give the device's version, as in --python 3.10.",
            )
        if version[3] and int(version[1]) < _OLDEST_FREE_THREADED:
            raise UsageError(
                "unknown-python",
                f"there is no free-threaded Python before 3.{_OLDEST_FREE_THREADED}",
                "Leave out the t.",
            )
        tag = platform.strip().lower().replace("-", "_")
        if tag not in _MACHINES:
            raise UsageError(
                "unknown-platform",
                f"unknown platform {platform!r}",
                f"Use {' or '.join(_MACHINES)}.",
            )
        return cls(int(version[1]), tag, int(version[2] or 0), bool(version[3]))

    def __str__(self) -> str:
        return f"Python {self.name} on {self.platform}"

    @property
    def version(self) -> str:
        return f"3.{self.minor}"

    @property
    def name(self) -> str:
        """As --python takes it: 3.14, or 3.14t."""
        return f"{self.version}{self._flag}"

    @property
    def interpreter(self) -> str:
        return f"cp3{self.minor}"

    @property
    def abi(self) -> str:
        return f"{self.interpreter}{self._flag}"

    @property
    def library(self) -> str:
        return f"python3{self.minor}{self._flag}"

    @property
    def machine(self) -> Target:
        return TARGETS[_MACHINES[self.platform]]

    @property
    def host_name(self) -> str:
        return f"windows-{self.machine.name}"

    @property
    def full_version(self) -> str:
        return f"{self.version}.{self.micro}"

    @property
    def markers(self) -> dict[str, str]:
        """The values that a requirement's marker is evaluated with."""
        return {
            "implementation_name": "cpython",
            "implementation_version": self.full_version,
            "os_name": "nt",
            "platform_machine": self.platform.removeprefix("win_").upper(),
            "platform_python_implementation": "CPython",
            "platform_release": "11",
            "platform_system": "Windows",
            "platform_version": "10.0.22000",
            "python_full_version": self.full_version,
            "python_version": self.version,
            "sys_platform": "win32",
        }

    @property
    def _flag(self) -> str:
        return "t" if self.free_threaded else ""

    @cached_property
    def _tags(self) -> list[Tag]:
        version, platforms = (3, self.minor), [self.platform]
        return [
            *cpython_tags(version, [self.abi], platforms),
            *compatible_tags(version, self.interpreter, platforms),
        ]

    def check(self, requires_python: str, who: str) -> None:
        """Refuse what requires another version of Python."""
        # A version that was given without its third number may be any release of it.
        releases = [self.full_version, *([] if self.micro else [f"{self.version}.99"])]
        with suppress(InvalidSpecifier):
            if not any(map(SpecifierSet(requires_python).contains, releases)):
                raise UsageError(
                    "unsupported-python",
                    f"{who} requires Python {requires_python}, not {self.name}",
                    f"Give --python a version that is {requires_python}.",
                )

    def rank(self, tags: frozenset[Tag]) -> int | None:
        """A wheel's rank.

        pip takes the wheel of the lowest rank. One that does not install has none.
        """
        return next((rank for rank, tag in enumerate(self._tags) if tag in tags), None)
