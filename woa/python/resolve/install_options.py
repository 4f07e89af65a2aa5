"""What a project's settings ask of the installer: pip's options, and pip's and uv's variables."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from woa.errors import UsageError
from woa.python.resolve.uv import Uv
from woa.store import locations

_PLACES = ("constraint", "build-constraint", "index-url", "extra-index-url", "find-links")
WITH_VALUE = (*_PLACES, "trusted-host", "only-binary", "no-binary")
SWITCHES = ("pre", "no-index")
_UVS_NAMES = {
    "default-index": "index-url",
    "index": "extra-index-url",
    "insecure-host": "trusted-host",
}
# These do not bear on which packages are installed. uv has no --prefer-binary, which only
# spares a build.
_HARMLESS = re.compile(
    r"(no-)?(cache(-dir)?|color|compile(-bytecode)?|progress(-bar)?|input|clean|warn-.*|user)"
    r"|disable-pip-version-check|no-python-version-warning|root-user-action|break-system-packages"
    r"|verbose|quiet|log|(default-|http-)?(timeout|retries)|upgrade|force-reinstall|prefer-binary"
    r"|use-pep517|link-mode|concurrent-.*|(system-|no-managed-|managed-)?python(-.*)?"
    r"|native-tls|system-certs|frozen|locked|no-sync|no-config|tool-.*"
)
_FALSE = ("", "0", "false", "no", "off", "n", "f")


@dataclass(frozen=True)
class InstallOptions:
    """pip's options by their long names. Each place among the values is an address."""

    pairs: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of_variables(cls, variables: Mapping[str, str], folder: Path) -> "InstallOptions":
        """Those that PIP_* and UV_* set. A relative path starts from `folder`."""
        pairs = []
        for variable, value in variables.items():
            tool, _, rest = variable.partition("_")
            name = rest.lower().replace("_", "-")
            if tool not in ("PIP", "UV") or not value.strip() or _HARMLESS.fullmatch(name):
                continue
            if tool == "UV":
                name = _UVS_NAMES.get(name, name)
            if (name, value) == ("prerelease", "allow"):
                name = "pre"
            if (name, value) == ("index-strategy", "unsafe-best-match"):
                continue
            if name not in (*WITH_VALUE, *SWITCHES) or (tool, name) == ("UV", "no-binary"):
                raise UsageError(
                    "unsupported-setting",
                    f"woa cannot honour {variable}, which may change what is installed",
                    "Take it out of the project's settings.",
                )
            if name in WITH_VALUE:
                words = [value] if os.path.exists(folder / value) else value.split()
                pairs += [(name, word) for word in words]
            elif value.lower() not in _FALSE:
                pairs.append((name, ""))
        return cls.of(pairs, folder)

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]], folder: Path) -> "InstallOptions":
        def located(name: str, value: str) -> tuple[str, str]:
            if name in _PLACES and not locations.scheme(value):
                value = (folder / value.replace("\\", "/")).absolute().as_uri()
            return name, value

        return cls(tuple(dict.fromkeys(located(*pair) for pair in pairs)))

    def __add__(self, other: "InstallOptions") -> "InstallOptions":
        return InstallOptions(tuple(dict.fromkeys(self.pairs + other.pairs)))

    def lines(self) -> list[str]:
        """As a requirements file has them. It has no place for build constraints."""
        return [
            f'--{name} "{value}"' if value else f"--{name}"
            for name, value in self._ordered()
            if name != "build-constraint"
        ]

    def for_uv(self, uv: Uv) -> tuple[Uv, list[str]]:
        """uv with these indexes, and its arguments for installing what a build requires."""
        settings, arguments = [], []
        for name, value in self._ordered():
            if "constraint" in name:
                is_local = locations.scheme(value) == "file"
                arguments.append(
                    f"--constraint={locations.local_path(value) if is_local else value}"
                )
            elif "binary" in name:
                arguments += [f"--{name}={package}" for package in value.split(",")]
            elif name == "pre":
                arguments.append("--prerelease=allow")
            else:
                settings.append((name, value or "1"))
        return replace(uv, settings=uv.settings.updated(settings)), arguments

    def _ordered(self) -> list[tuple[str, str]]:
        """The main index first, as it replaces the extra ones before it."""
        return sorted(self.pairs, key=lambda pair: pair[0] != "index-url")
