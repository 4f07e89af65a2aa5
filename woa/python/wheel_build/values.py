"""The forms that a value of [tool.cibuildwheel] may take. Each reader raises ValueError."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement

# As in bash: a command, a variable, an escape, a quote, or any other character.
_PIECE = re.compile(
    r"""\$\([^)]*\)|`[^`]*`|\$\{[^}]*\}|\$[A-Za-z_]\w*|\\.|.""", re.DOTALL | re.ASCII
)
_ASSIGNMENT = re.compile(
    r"""\s*([A-Za-z_]\w*)=((?:\$\([^)]*\)|"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'\\])*+)(?:\s+|\Z)""",
    re.DOTALL,
)
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?::?-([^$`]*))?\}")


def items(value: object) -> list[str]:
    """Text, or a list of texts."""
    listed: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in listed):
        raise ValueError("it must be text in quotes, or a list of such")
    if any("\0" in item for item in listed):
        raise ValueError("it holds a NUL character")
    return [item.strip() for item in listed if item.strip()]


def words(value: object) -> list[str]:
    return " ".join(items(value)).split()


def names(value: object) -> list[str]:
    return " ".join(items(value)).replace(",", " ").split()


def paths(value: object) -> list[str]:
    return _split(value) if isinstance(value, str) else items(value)


def requirements(value: object) -> list[str]:
    """pip's arguments. An item that is one requirement stays whole, spaces and all."""
    return [word for item in items(value) for word in _whole_or_split(item)]


def config_settings(value: object) -> list[tuple[str, str]]:
    if not isinstance(value, dict):
        pairs = (word.partition("=") for item in items(value) for word in _split(item))
        return [(key, setting) for key, _, setting in pairs]
    return [
        (key, _scalar(setting))
        for key, settings in value.items()
        for setting in (settings if isinstance(settings, list) else [settings])
    ]


def inherit_rules(value: object) -> dict[str, str]:
    """A table, or text such as "environment; test-requires: prepend"."""
    rules = {
        key: " ".join(words) or "append" for key, words in _fields(value, bare_keys=True).items()
    }
    if not set(rules.values()) <= {"none", "append", "prepend"}:
        raise ValueError("each rule must be none, append or prepend")
    return rules


def frontend_arguments(value: object) -> list[str]:
    """The arguments in a table, or in text such as "build; args: --no-isolation"."""
    fields = _fields(value, bare_keys=True)
    arguments = fields.pop("args", [])
    if not {*fields.pop("name", []), *fields} <= {"default", "pip", "build", "build[uv]", "uv"}:
        raise ValueError("it must name pip, build, build[uv] or uv")
    return arguments


def dependency_versions(value: object) -> list[tuple[str, str]]:
    """The project's own constraints, each after its kind: file or packages."""
    if isinstance(value, str) and not value.startswith(("file:", "packages:")):
        return [] if value in ("", "pinned", "latest") else [("file", value)]
    fields = _fields(value, bare_keys=False)
    if not fields.keys() <= {"file", "packages"}:
        raise ValueError("it takes file or packages")
    return [(kind, word) for kind, words in fields.items() for word in words]


def assignments(value: object) -> list[tuple[str, str]]:
    """Each variable, with its value as bash would be given it."""
    if isinstance(value, dict):
        if not all(re.fullmatch(r"[^\s=\0]+", name) for name in value):
            raise ValueError("a variable's name is empty, or holds a space or =")
        return [(name, f'"{_scalar(text)}"') for name, text in value.items()]
    found: list[tuple[str, str]] = []
    text, start = " ".join(items(value)), 0
    while start < len(text):
        assignment = _ASSIGNMENT.match(text, start)
        if not assignment:
            # The text itself may be the rest of a password.
            place = f"what follows {found[-1][0]}" if found else "its start"
            raise ValueError(f"{place} is not NAME=VALUE")
        found.append((assignment[1], assignment[2]))
        start = assignment.end()
    return found


def expand(text: str, variables: Mapping[str, str], folder: str) -> str:
    """A value of `assignments`, without its quotes and with its variables filled in.

    Of commands, only $(pwd) is known. It gives `folder`.
    """
    result, quote = [], ""
    for piece in _PIECE.findall(text):
        if piece in ("'", '"') and quote in ("", piece):
            quote = "" if quote else piece
        elif quote == "'" or len(piece) == 1:
            if quote == "'" and piece == "\\'":
                piece, quote = "\\", ""
            result.append(piece)
        elif piece[0] == "\\":
            result.append(piece if quote and piece[1] not in '$`"\\' else piece[1])
        elif piece in ("$(pwd)", "`pwd`", "$PWD", "${PWD}"):
            result.append(folder)
        elif variable := _VARIABLE.fullmatch(piece):
            result.append(variables.get(variable[1] or variable[2]) or variable[3] or "")
        else:
            # The rest of a command may hold a password.
            start = re.split(r"[\s:]", piece)[0]
            raise ValueError(f"woa does not evaluate {start}{'' if start == piece else ' ...'}")
    return "".join(result)


def _fields(value: object, *, bare_keys: bool) -> dict[str, list[str]]:
    """A table of lists, or its form as text: "key: word word; key: word"."""
    if isinstance(value, dict):
        return {key: items(words) for key, words in value.items()}
    if not isinstance(value, str):
        raise ValueError("it must be text in quotes, or a table")
    fields: dict[str, list[str]] = {}
    for part in re.findall(r"""(?:"[^"]*"|'[^']*'|[^;])+""", value):
        if keyed := re.match(r"\s*([\w-]+):(.*)", part, re.DOTALL):
            fields.setdefault(keyed[1], []).extend(_split(keyed[2]))
        elif bare_keys:
            fields |= {key: [] for key in _split(part)}
        elif part.strip():
            raise ValueError("each part must begin with a key and a colon")
    return fields


def _scalar(value: object) -> str:
    if not isinstance(value, str | int | float) or "\0" in str(value):
        raise ValueError("each value must be text in quotes")
    return str(value)


def _whole_or_split(item: str) -> list[str]:
    try:
        Requirement(item)
    except InvalidRequirement:
        return _split(item)
    return [item]


def _split(text: str) -> list[str]:
    """Words with quotes. A backslash is Windows' separator, not an escape."""
    reader = shlex.shlex(text, posix=True)
    reader.whitespace_split, reader.escape, reader.commenters = True, "", ""
    return list(reader)
