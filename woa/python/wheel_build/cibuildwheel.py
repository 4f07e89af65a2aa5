"""Reads a project's [tool.cibuildwheel] as cibuildwheel does for ARM64 Windows."""

import fnmatch
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from woa.errors import UsageError
from woa.python.wheel_build import values

_TABLE = "tool.cibuildwheel"
# Each gives a list, so that an override can add to it.
_READERS: dict[str, Callable[[Any], list[Any]]] = {
    "build": values.words,
    "skip": values.words,
    "test-skip": values.words,
    "enable": values.words,
    "environment": values.assignments,
    "config-settings": values.config_settings,
    "test-command": values.items,
    "test-requires": values.requirements,
    "test-extras": values.names,
    "test-groups": values.names,
    "test-sources": values.paths,
    "test-environment": values.assignments,
}
_NOT_FOR_WINDOWS = re.compile(
    r"linux|macos|android|ios|pyodide(-.*)?|(many|musl)linux-.*|container-engine|environment-pass"
    r"|xbuild-.*|test-runtime"
)
_STRUCTURE = ("windows", "overrides", "select", "inherit")
_BRACES = re.compile(r"\{([^{}]*(?:,|\.\.)[^{}]*)\}")
_MOST_PATTERNS = 10_000


@dataclass(frozen=True)
class Cibuildwheel:
    """The table. `origin` names its file in messages."""

    table: Mapping[str, Any]
    origin: str

    @classmethod
    def of(cls, pyproject: Mapping[str, Any], origin: str) -> "Cibuildwheel":
        tools = pyproject.get("tool", {})
        return cls(tools.get("cibuildwheel", {}) if isinstance(tools, dict) else {}, origin)

    def get(self, key: str, identifier: str) -> list[Any]:
        """A key's value for a build such as cp314-win_arm64. The most particular table wins."""
        value: list[Any] = []
        for name, table in self._tables(identifier):
            if key in table:
                own = self._read(_READERS[key], table[key], f"{name}.{key}")
                rule = self._table(table.get("inherit", {}), f"{name}.inherit").get(key)
                value = {"append": value + own, "prepend": own + value}.get(str(rule), own)
        return value

    def selects(self, key: str, identifier: str) -> bool:
        """Whether one of the key's patterns fits the build."""
        return _matches(self.get(key, identifier), identifier)

    def unhonoured(self, identifier: str) -> list[str]:
        """The keys that cibuildwheel would act on for this build, and woa does not."""
        latest = {
            key: (f"{name}.{key}", value)
            for name, table in self._tables(identifier)
            for key, value in table.items()
            if not (key in _READERS or key in _STRUCTURE or _NOT_FOR_WINDOWS.fullmatch(key))
        }
        if "ARM64" in str(latest.get("archs")):
            del latest["archs"]
        return [name for name, value in latest.values() if value]

    def _tables(self, identifier: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
        top = self._table(self.table, _TABLE)
        yield _TABLE, top
        yield f"{_TABLE}.windows", self._table(top.get("windows", {}), f"{_TABLE}.windows")
        overrides = top.get("overrides", [])
        for index, override in enumerate(overrides if isinstance(overrides, list) else [None]):
            name = f"{_TABLE}.overrides[{index}]"
            table = self._table(override, name)
            select = table.get("select")
            if _matches(self._read(values.words, select, f"{name}.select"), identifier):
                yield name, table

    def _table(self, value: Any, name: str) -> Mapping[str, Any]:
        if not isinstance(value, dict):
            message = f"{self.origin}: {name} must be a table"
            header = f"[[{_TABLE}.overrides]]" if name.endswith("]") else f"[{name}]"
            raise UsageError("bad-value", message, f"Start it with a line {header}.")
        return value

    def _read(self, reader: Callable[[Any], list[Any]], value: Any, name: str) -> list[Any]:
        try:
            return reader(value)
        except ValueError as error:
            message = f"{self.origin}: cannot read {name}: {error}"
            raise UsageError("bad-value", message) from error


def _matches(patterns: list[str], identifier: str) -> bool:
    """Whether a shell's pattern fits, after its braces have been expanded."""
    waiting = list(patterns)
    for pattern in waiting:
        if len(waiting) > _MOST_PATTERNS:
            message = f"{_TABLE} has braces that give over {_MOST_PATTERNS:,} patterns"
            raise UsageError("too-large", message, "Write them with * and ?.")
        if braces := _BRACES.search(pattern):
            before, after = pattern[: braces.start()], pattern[braces.end() :]
            waiting += [before + choice + after for choice in _choices(braces[1])]
        elif fnmatch.fnmatchcase(identifier, pattern):
            return True
    return False


def _choices(text: str) -> list[str]:
    if span := re.fullmatch(r"([0-9]{1,3})\.\.([0-9]{1,3})", text):
        first, last = sorted(map(int, span.groups()))
        return [str(number) for number in range(first, last + 1)]
    return text.split(",")
