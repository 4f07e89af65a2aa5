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
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?::?-(.*))?\}")


def items(value: object) -> list[str]:
    """Text, or a list of texts."""
    listed: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in listed):
        raise ValueError("it must be text in quotes, or a list of such")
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


def assignments(value: object) -> list[tuple[str, str]]:
    """Each variable, with its value as bash would be given it."""
    if isinstance(value, dict):
        return [(name, f'"{_scalar(text)}"') for name, text in value.items()]
    text, found, start = " ".join(items(value)), [], 0
    while start < len(text):
        assignment = _ASSIGNMENT.match(text, start)
        if not assignment:
            raise ValueError(f"{text[start:].split()[0]!r} does not begin NAME=VALUE")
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
            raise ValueError(f"woa does not evaluate {piece}")
    return "".join(result)


def _scalar(value: object) -> str:
    if not isinstance(value, str | int | float):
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
