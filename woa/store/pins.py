"""Pins: which file a tool is, where it comes from, and its hash."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import NoReturn

from woa.errors import UsageError
from woa.formats.toml import build, check_schema, nearest, read_toml
from woa.store import locations
from woa.system.host import HOSTS
from woa.system.resources import TOOLCHAINS
from woa.system.windows_names import is_reserved

OWN_PINS = TOOLCHAINS / "pins.toml"
PLATFORMS = (*HOSTS, "any")
_SCHEMA = 1
# Names and versions become folder names.
_WORD = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,63}")


@dataclass(frozen=True)
class Pin:
    """One download. `marker` is a file that the tool has, as a path from the tool's root."""

    name: str
    version: str
    platform: str
    urls: tuple[str, ...] = ()
    sha256: str | None = None
    marker: str | None = None
    file: str | None = None
    pip: str | None = None
    unpack: bool | None = None

    def __post_init__(self) -> None:
        tidy = {
            "name": self.name.lower(),
            "platform": self.platform.lower(),
            "urls": tuple(url.strip() for url in self.urls),
            # Get-FileHash prints capitals.
            "sha256": self.sha256.strip().lower() if self.sha256 else None,
            "marker": self.marker.replace("\\", "/") if self.marker else None,
        }
        for field, value in tidy.items():
            object.__setattr__(self, field, value)
        self._check()

    def __str__(self) -> str:
        return f"{self.name} {self.version} ({self.platform})"

    @property
    def file_name(self) -> str:
        """The download's own name, by which mirrors hold it."""
        # A local entry may be a folder; those stand before the file that they mirror.
        ordered = [*filter(locations.is_remote, self.urls), *reversed(self.urls)]
        return self.file or next(filter(None, map(locations.last_name, ordered)), "")

    def anchored(self, folder: PurePath) -> "Pin":
        """The pin with each relative path among its URLs taken from `folder`."""
        urls = (
            url if locations.scheme(url) else os.path.join(folder, os.path.expanduser(url))
            for url in self.urls
        )
        return replace(self, urls=tuple(urls))

    def _check(self) -> None:
        for key, word in (("name", self.name), ("version", self.version)):
            if not _WORD.fullmatch(word):
                self._refuse(
                    f"{key} cannot be {word!r}",
                    "Use up to 64 letters, digits and any of _ . + and -.",
                )
        if self.platform not in PLATFORMS:
            self._refuse(f"platform cannot be {self.platform!r}", nearest(self.platform, PLATFORMS))
        if self.sha256 is not None and not re.fullmatch(r"[0-9a-f]{64}", self.sha256):
            self._refuse(
                "sha256 must be 64 hexadecimal digits",
                "Copy it from sha256sum or Get-FileHash, or leave it out.",
            )
        if not (self.urls or self.pip):
            self._refuse("urls is missing or empty", 'Add urls = ["https://..."].')
        for url in self.urls:
            if not locations.is_supported(url):
                problem = f"urls cannot hold {locations.shown(url)!r}"
                self._refuse(problem, "Use an http, https or file URL, or a path.")
        if self.pip and not (self.file_name.endswith(".whl") and self.pip[0].isalnum()):
            self._refuse(
                "pip must be a requirement, with its wheel's name in file",
                'Write them as pip = "NAME==VERSION" and file = "NAME-VERSION-TAGS.whl".',
            )
        if not _is_file_name(self.file_name):
            self._refuse(f"{self.file_name!r} is not a file name", 'Set file = "NAME".')
        if self.marker and not all(map(_is_file_name, self.marker.split("/"))):
            fix = "Give a file's path from the tool's root, such as bin/javac.exe."
            self._refuse(f"marker cannot be {self.marker!r}", fix)

    def _refuse(self, problem: str, fix: str) -> NoReturn:
        raise UsageError("bad-pin", f"tool {self.name!r}: {problem}", fix)


@dataclass(frozen=True)
class Pins:
    """All known pins. `layers` holds the pins of each origin, the one that wins first."""

    layers: tuple[tuple[Pin, ...], ...] = ()

    def __iter__(self) -> Iterator[Pin]:
        """Every pin that is not overridden."""
        visible: dict[str, Pin] = {}
        for layer in self.layers:
            for pin in layer:
                visible.setdefault(str(pin), pin)
        return iter(visible.values())

    def overridden_by(self, pins: Iterable[Pin]) -> "Pins":
        return Pins((tuple(pins), *self.layers))

    def get(self, name: str, platform: str, version: str | None = None) -> Pin | None:
        """The pin that fits.

        Failing an exact match, `version` may be the start of one: 11 finds 11.0.6.
        """
        fitting = [
            pin
            for layer in self.layers
            for wanted in (platform.lower(), "any")
            for pin in layer
            if (pin.name, pin.platform) == (name.lower(), wanted)
        ]
        if version is not None:
            exact = [pin for pin in fitting if pin.version == version]
            fitting = exact or [pin for pin in fitting if pin.version.startswith(f"{version}.")]
        return fitting[0] if fitting else None

    def find(self, name: str, platform: str, version: str | None = None) -> Pin:
        if found := self.get(name, platform, version):
            return found
        named = [f"{pin.version} for {pin.platform}" for pin in self if pin.name == name.lower()]
        if not named:
            raise UsageError(
                "unknown-tool", f"unknown tool {name!r}", nearest(name, {pin.name for pin in self})
            )
        named = [it for it in named if it.endswith(f" for {platform}")] or named
        wanted = f"{name} {version}" if version else name
        raise UsageError(
            "no-pin",
            f"there is no pin of {wanted} for {platform}",
            f"There are: {', '.join(named)}. Choose one, or add your own with --pins FILE.",
        )


@dataclass(frozen=True)
class _PinsFile:
    schema: int = _SCHEMA
    tool: tuple[Pin, ...] = ()


def load_pins(*files: Path) -> Pins:
    """woa's own pins, overridden by each file in turn."""
    return Pins(tuple(map(read_pins, reversed((OWN_PINS, *files)))))


def is_installer(pin: Pin) -> bool:
    """Whether the pin names a program that woa unpacks, other than a 7z self-extractor."""
    name = pin.file_name.lower()
    if not name.endswith(".exe") or name.endswith((".7z.exe", ".sfx.exe")):
        return False
    if pin.unpack is not None:
        return pin.unpack
    markers = [pin.marker, *(own.marker for own in load_pins() if own.name == pin.name)]
    return "/" in next(filter(None, markers), "")


def read_pins(path: Path) -> tuple[Pin, ...]:
    table = read_toml(path)
    check_schema(table, _SCHEMA, path)
    pins = build(_PinsFile, table, path).tool
    seen = set()
    for pin in pins:
        if str(pin) in seen:
            raise UsageError(
                "bad-pin",
                f"{path}: {pin} is listed twice",
                "Keep one [[tool]] for each name, version and platform.",
            )
        seen.add(str(pin))
    return tuple(pin.anchored(path.absolute().parent) for pin in pins)


def _is_file_name(name: str) -> bool:
    return 0 < len(name) <= 200 and "/" not in name and name != "." and not is_reserved(name)
