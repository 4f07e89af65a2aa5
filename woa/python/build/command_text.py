"""The text of a project's shell commands: filling it in, and telling what only cmd can run."""

import re
import shlex
from collections.abc import Mapping
from pathlib import PurePath

_SPECIAL_IN_CMD = re.compile(r"[\s&|<>^(),;=]")
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\['"]""", re.DOTALL)
_START = r"(?:^|[&|(;\n])\s*@?"
# Anywhere in a command.
_WINDOWS_TEXT = re.compile(r"%[A-Za-z_][\w()]{2,}%|(?<![\w/$\\{%])[A-Z]:(\\|/(?=\w))[\w.]*")
# Outside quotes. sh would run many of these without an error, and do something else.
_WINDOWS_SYNTAX = re.compile(
    r"[\w.}]+\\+[\w{*.]+|>\s*nul\b|(?<![&<>|])&(?![&>])|\^\s*$"
    rf"|{_START}(?:set\s+(?:/[ap]\s+)?(?:\w+=|\"\")|(?:cd|rmdir)\s+/[dsq]\b|for\s+(?:/\w|%)"
    r"|if\s+(?:not\s+)?(?:exist|defined|errorlevel)\b"
    r"|(?:call|copy|xcopy|robocopy|del|erase|move|ren|md|rd|rem|mklink|setx|setlocal|cmd"
    r"|powershell|choco|winget|nuget|nmake|msbuild|cl|vcvars\w*|py)(?=\s|$)"
    r"|[^\s&|=]+\.(?:bat|cmd|ps1|exe)(?=\s|$))",
    re.IGNORECASE | re.MULTILINE,
)


def windows_only_part(command: str) -> str:
    """The first part of a command that means something to Windows alone, or nothing."""
    found = _WINDOWS_TEXT.search(command) or _WINDOWS_SYNTAX.search(_QUOTED.sub('""', command))
    return (found[0].lstrip("&|(; \n") or "&") if found else ""


def fill_for_cmd(command: str, places: Mapping[str, PurePath]) -> str:
    """The command on one line, with its placeholders filled in, in quotes if cmd needs them."""
    quoted = False

    def fill(found: re.Match[str]) -> str:
        nonlocal quoted
        if found[0] == '"':
            quoted = not quoted
        if found[0][0] != "{":
            return found[0].removeprefix("#")
        path = str(places[found[0][1:-1]])
        return f'"{path}"' if _SPECIAL_IN_CMD.search(path) and not quoted else path

    # cmd would run the first line alone, and report its success.
    joined = re.sub(r"\s*(&&|\|\|?|[\\^])[ \t]*\n\s*", _continue_line, command.strip())
    return re.sub(f'"|{_placeholder(places)}', fill, re.sub(r"\s*\n\s*(?:&&\s*)?", " && ", joined))


def fill_for_sh(command: str, places: Mapping[str, PurePath]) -> str:
    """The command with its placeholders filled in, each as one word, inside quotes or not."""
    quote = ""

    def fill(found: re.Match[str]) -> str:
        nonlocal quote
        piece = found[0]
        if piece[0] == "{":
            return quote + shlex.quote(str(places[piece[1:-1]])) + quote
        if piece in ("'", '"') and quote in ("", piece):
            quote = "" if quote else piece
        elif (quote, piece) == ("'", "\\'"):
            quote = ""
        return piece.removeprefix("#")

    return re.sub(rf"""\\[\\'"]|['"]|{_placeholder(places)}""", fill, command.replace("\r\n", "\n"))


def _placeholder(places: Mapping[str, PurePath]) -> str:
    return rf"#?\{{(?:{'|'.join(places)})\}}"


def _continue_line(found: re.Match[str]) -> str:
    return " " if found[1] in "\\^" else f" {found[1]} "
