"""Reads cibuildwheel's settings, in its table and its variables, as it does for ARM64 Windows."""

import difflib
import fnmatch
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from woa.errors import UsageError
from woa.formats.toml import read_toml
from woa.python.wheel_build import keys, values

T = TypeVar("T")

_TABLE = "tool.cibuildwheel"
_FILES = ("cibuildwheel.toml", ".cibuildwheel.toml", "pyproject.toml")
_BRACES = re.compile(r"\{([^{}]*(?:,|\.\.)[^{}]*)\}")
_MOST_PATTERNS = 10_000


class _Given(NamedTuple):
    """A key's value in one place. `rule` says how it joins the value of the places before."""

    name: str
    value: Any
    rule: str


@dataclass(frozen=True)
class Cibuildwheel:
    """The settings. `origin` names the table's file in messages."""

    table: Mapping[str, Any]
    origin: str
    environ: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def at(cls, folder: Path, shown: Path, environ: Mapping[str, str]) -> "Cibuildwheel":
        """Those of the project in `folder`, which messages call `shown`."""
        name = next((name for name in _FILES if (folder / name).is_file()), _FILES[-1])
        tools = read_toml(folder / name).get("tool") if (folder / name).is_file() else None
        table = tools.get("cibuildwheel") if isinstance(tools, dict) else None
        if table is None and name != _FILES[-1]:
            message = f"{shown / name} has no [{_TABLE}]"
            raise UsageError("bad-value", message, f"Start it with a line [{_TABLE}].")
        return cls({} if table is None else table, str(shown / name), environ)

    def get(self, key: str, identifier: str) -> list[Any]:
        """A key's value for a build such as cp314-win_arm64."""
        value = keys.DEFAULTS.get(key, [])
        for given in self._given(key, identifier):
            own = self._read(keys.HONOURED[key], given.value, given.name)
            first, last = {"append": (value, own), "prepend": (own, value)}.get(
                given.rule, ([], own)
            )
            if key == "config-settings":
                first = [pair for pair in first if pair[0] not in dict(last)]
            value = first + last
        return value

    def selects(self, key: str, identifier: str) -> bool:
        """Whether one of the key's patterns fits the build."""
        return _matches(self.get(key, identifier), identifier)

    def is_set(self, key: str, identifier: str) -> bool:
        return any(self._given(key, identifier))

    def mentions(self, text: str) -> bool:
        variables = [value for name, value in self.environ.items() if name.startswith("CIBW_")]
        return text in str([self.table, variables])

    def origin_of(self, key: str, identifier: str) -> str:
        """The name of the last place that sets the key."""
        return [key, *(given.name for given in self._given(key, identifier))][-1]

    def variable_for(self, key: str) -> str:
        """The variable that overrides every other place."""
        return _variable(key if key in keys.WITHOUT_WINDOWS_VARIABLE else f"{key}-windows")

    def refusal(self, key: str, identifier: str, part: str) -> UsageError:
        return UsageError(
            "unsupported-setting",
            f"woa cannot honour {part} in {self.origin_of(key, identifier)}",
            f"Take it out, or override that setting with the variable {self.variable_for(key)}.",
        )

    def check(self, identifier: str) -> None:
        """Refuse a key that applies to the build and that woa does not know."""
        for name, table in self._tables(identifier):
            for key in table:
                if not (key in keys.STRUCTURE or _is_known(key)):
                    near = difflib.get_close_matches(key, keys.HONOURED, 1)
                    raise UsageError(
                        "unsupported-setting",
                        f"{self.origin}: {name}.{key} is unknown, and may change the wheel",
                        f"Did you mean {near[0]}?" if near else "Take it out, or upgrade woa.",
                    )

    def _given(self, key: str, identifier: str) -> Iterator[_Given]:
        """The places that set the key, from the most general to the most particular."""
        for name, table in self._tables(None if key in keys.SELECTORS else identifier):
            rules = self._rules(table.get("inherit", {}), f"{name}.inherit")
            if key in table:
                yield _Given(f"{name}.{key}", table[key], rules.get(key, "none"))
        rules = self._rules(self.environ.get("CIBW_INHERIT", ""), "CIBW_INHERIT")
        for name in [key] if key in keys.WITHOUT_WINDOWS_VARIABLE else [key, f"{key}-windows"]:
            if (variable := _variable(name)) in self.environ:
                rule = rules.get(name, "append" if key == "enable" else "none")
                yield _Given(variable, self.environ[variable], rule)

    def _rules(self, value: Any, name: str) -> dict[str, str]:
        rules = self._read(values.inherit_rules, value, name)
        for key in rules:
            if not _is_known(re.sub(r"-(windows|linux|macos|android|ios|pyodide)$", "", key)):
                fix = "Name settings such as environment or test-requires."
                raise UsageError("bad-value", f"{name} names the unknown setting {key}", fix)
        return rules

    def _tables(self, identifier: str | None) -> Iterator[tuple[str, Mapping[str, Any]]]:
        top = self._table(self.table, _TABLE)
        yield _TABLE, top
        yield f"{_TABLE}.windows", self._table(top.get("windows", {}), f"{_TABLE}.windows")
        overrides = top.get("overrides", [])
        for index, override in enumerate(overrides if isinstance(overrides, list) else [None]):
            name = f"{_TABLE}.overrides[{index}]"
            table = self._table(override, name)
            select = self._read(values.words, table.get("select"), f"{name}.select")
            if identifier and _matches(select, identifier):
                yield name, table

    def _table(self, value: Any, name: str) -> Mapping[str, Any]:
        if not isinstance(value, dict):
            message = f"{self.origin}: {name} must be a table"
            header = f"[[{_TABLE}.overrides]]" if name.endswith("]") else f"[{name}]"
            raise UsageError("bad-value", message, f"Start it with a line {header}.")
        return value

    def _read(self, reader: Callable[[Any], T], value: Any, name: str) -> T:
        try:
            return reader(value)
        except ValueError as error:
            place = "" if name.startswith("CIBW_") else f"{self.origin}: "
            raise UsageError("bad-value", f"{place}cannot read {name}: {error}") from error


def _variable(key: str) -> str:
    return f"CIBW_{key.upper().replace('-', '_')}"


def _is_known(key: str) -> bool:
    return key in keys.HONOURED or bool(keys.WITHOUT_EFFECT.fullmatch(key))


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
