"""Reads TOML that people write into frozen dataclasses, and says exactly what is wrong with it."""

import dataclasses
import difflib
import functools
import json
import re
import tomllib
import types
import typing
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, TypeVar

from woa.errors import UsageError
from woa.system.redact import MASK, redact_unparsed
from woa.system.secret_names import is_secret_name
from woa.system.text import read_text

T = TypeVar("T")
LARGEST_FILE = 1 << 20
_BACKSLASH_FIX = (
    "Write a Windows path in single quotes ('C:\\tools\\bin'), or with forward slashes."
)
# \n and \t are valid escapes, so "C:\tools\new" parses. Catch it by what such a path looks like.
_MANGLED_PATH = re.compile(r"[\b\f\r]|(?<!\w)[A-Za-z]:[\n\t]|^[\w.:/}{-]*(?:[\n\t][\w.-]+)+\Z")
_SYNTAX_FIXES = {
    "Invalid value|Expected newline": "Put text in quotes, and write true and false in lower case.",
    "Expected '='": "Write each line as key = value, and start a comment with #.",
    "Cannot overwrite|twice": "Keep only one of the two, or join them.",
    "Unclosed array": "Put a comma between the items of the list, and a ] after them.",
    "Unclosed inline table": "Keep a { } table on one line, with commas between its keys.",
    "Illegal character|Unterminated": "Close the quotes on the line that opens them.",
    "Expected ']": "Write a table's name as [name], on a line of its own.",
}
_hints_of = functools.cache(typing.get_type_hints)
_NAMES = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list in [ ]",
    dict: "a table",
}


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, LARGEST_FILE)
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(path, text, error) from error
    except RecursionError as error:
        raise UsageError("too-large", f"{path} is nested too deeply") from error
    for key, value in _strings(table, ""):
        if _MANGLED_PATH.search(value) and value not in text:
            shown = MASK if is_secret_name(key) else redact_unparsed(repr(value))
            raise UsageError(
                "toml-backslashes",
                f"{path}: {key} has single backslashes in double quotes, "
                f"which TOML reads as escapes: {shown}",
                _BACKSLASH_FIX,
            )
    return table


def check_schema(table: dict[str, Any], newest: int, origin: str | Path) -> None:
    """Refuse a file from a later woa before its new keys are mistaken for typing errors."""
    schema = table.get("schema", 1)
    if isinstance(schema, int) and schema > newest:
        raise UsageError(
            "newer-schema",
            f"{origin} has schema {schema}; this woa reads up to {newest}",
            "Upgrade woa to the version that wrote it, or a later one.",
        )


def build(kind: type[T], value: object, origin: str | Path, key: str = "") -> T:
    """Convert TOML's `value` to a `kind`.

    `value` as a `kind`. A dataclass's field `a_b` is the key `a-b`, in any case, or `a_b`.
    """
    return typing.cast(T, _convert(kind, value, str(origin), key))


def nearest(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the closest valid name, and lists them all."""
    names = sorted(valid)
    close = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.45)
    # The end of several names, such as arm64, points to none of them.
    is_shared = sum(other.endswith(f"-{name.lower()}") for other in names) > 1
    guess = f"Did you mean '{close[0]}'? " if close and not is_shared else ""
    return f"{guess}Valid: {', '.join(names) or 'none'}."


def canonical_key(key: str) -> str:
    return key.lower().replace("_", "-")


def _convert(kind: Any, value: object, origin: str, key: str) -> object:
    shape, arguments = typing.get_origin(kind), typing.get_args(kind)
    if shape in (types.UnionType, typing.Union):
        options = [option for option in arguments if option is not types.NoneType]
        fitting = [option for option in options if type(value) is _toml_type(option)]
        return _convert((fitting or options)[0], value, origin, key)
    if kind is float and type(value) is int:
        return float(value)
    if type(value) is not _toml_type(kind):
        found = _NAMES.get(type(value), "a date")
        raise UsageError(
            "bad-value",
            f"{origin}: {key} must be {_NAMES[_toml_type(kind)]}, not {found}",
            f"Write its value in this form:\n{_form(kind, None if is_secret_name(key) else value)}",
        )
    if shape is Literal:
        choice = value.lower() if isinstance(value, str) else value
        if choice not in arguments:
            fix = nearest(str(value), map(str, arguments))
            raise UsageError("bad-value", f"{origin}: {key} cannot be {value!r}", fix)
        return choice
    if isinstance(value, list):
        return tuple(
            _convert(arguments[0], item, origin, f"{key}[{index}]")
            for index, item in enumerate(value)
        )
    if isinstance(value, dict) and dataclasses.is_dataclass(kind):
        return _record(kind, value, origin, key)
    if isinstance(value, dict):
        return {
            _convert(arguments[0], name, origin, f"a key of {key}"): _convert(
                arguments[1], item, origin, _below(key, name)
            )
            for name, item in value.items()
        }
    return value


def _record(kind: Any, table: dict[str, object], origin: str, key: str) -> object:
    hints = _hints_of(kind)
    fields = {canonical_key(field.name): field for field in dataclasses.fields(kind)}
    values: dict[str, object] = {}
    for name, value in table.items():
        field = fields.get(canonical_key(name))
        if field is None:
            raise UsageError(
                "unknown-key", f"{origin}: unknown key '{_below(key, name)}'", nearest(name, fields)
            )
        if field.name in values:
            raise UsageError(
                "duplicate-key",
                f"{origin}: {_below(key, name)} is set twice",
                "Remove one. Letter case, - and _ make no difference to a key.",
            )
        values[field.name] = _convert(hints[field.name], value, origin, _below(key, name))
    for name, field in fields.items():
        required = field.default is field.default_factory is dataclasses.MISSING
        if required and field.name not in values:
            fix = f"Add it, in this form:\n{name} = {_form(hints[field.name], None)}"
            raise UsageError("missing-key", f"{origin}: {_below(key, name)} is missing", fix)
    try:
        return kind(**values)
    except UsageError as error:
        # A record that refuses its own values does not know its file.
        raise UsageError(error.id, f"{origin}: {error.message}", error.fix) from error


def _form(kind: Any, value: object) -> str:
    """How TOML writes a `kind`: with the value that was given, where it can be carried over."""
    arguments, wanted = typing.get_args(kind), _toml_type(kind)
    if typing.get_origin(kind) in (types.UnionType, typing.Union):
        return _form(arguments[0], value)
    if typing.get_origin(kind) is Literal:
        return json.dumps(value if value in arguments else arguments[0])
    if wanted is list:
        return f"[{_form(arguments[0], value)}]"
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    text = str(value).lower()
    if wanted is str:
        # Not a float: 3.10 has become 3.1 by now.
        return json.dumps(str(value), ensure_ascii=False) if type(value) in (str, int) else '"..."'
    if wanted is bool:
        return "false" if text in ("false", "no", "off", "0") else "true"
    if wanted in (int, float):
        return text if re.fullmatch(r"-?[1-9][0-9]*|0", text) else "1"
    return "{ KEY = VALUE }"


def _toml_type(kind: Any) -> type:
    shape = typing.get_origin(kind)
    if shape is Literal:
        return type(typing.get_args(kind)[0])
    if shape is tuple:
        return list
    return dict if shape is not None or dataclasses.is_dataclass(kind) else kind


def _below(key: str, name: str) -> str:
    return f"{key}.{name}" if key else name


def _strings(value: object, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _strings(item, _below(key, name))
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item, key)


def _syntax_error(path: Path, text: str, error: tomllib.TOMLDecodeError) -> UsageError:
    place = re.search(r"at line (\d+)", str(error))
    *above, line = text.split("\n")[: int(place[1])] if place else [""]
    shown = _masked_line(above, line.strip())[:200]
    if "\\" in line and re.search(r"Unescaped|hex value|Unicode|Illegal character", str(error)):
        return UsageError(
            "toml-backslashes",
            f"{path}, line {place and place[1]}: single backslashes in double quotes, "
            f"which TOML reads as escapes: {shown}",
            _BACKSLASH_FIX,
        )
    fix = next((fix for said, fix in _SYNTAX_FIXES.items() if re.search(said, str(error))), "")
    if re.search("[\u2018\u2019\u201c\u201d\u00a0]", line):
        fix = "Replace the curly quotes or no-break spaces by plain ones."
    return UsageError("bad-toml", f"{path} is not valid TOML: {error}: {shown}".rstrip(": "), fix)


def _masked_line(above: list[str], line: str) -> str:
    """The line to show. It may go on with a value whose name ends the line above."""
    before = next((it for it in reversed(above) if it.strip()), "")
    last_name = re.search(r"(?<![\w.-])([\w.-]++)\W*+\Z", before)
    in_string = any("\n".join(above).count(quotes) % 2 for quotes in ('"""', "'''"))
    if in_string or (last_name and is_secret_name(last_name[1])):
        return ""
    return redact_unparsed(line)
