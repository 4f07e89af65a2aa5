"""Writes text so that a shell reads it back as the same text."""

import re
import shlex
import subprocess
from collections.abc import Iterable
from typing import Literal

from woa.errors import UsageError

Shell = Literal["bash", "cmd", "powershell"]

# PowerShell 5.1 splits a bare -Dname=a.b or -x:y at the dot or colon, so those get quotes.
_BARE_IN_POWERSHELL = re.compile(r"[\w/\\.][\w/\\.:=+-]*|--[\w/\\.:=+-]+|-\w+", re.ASCII)
_POWERSHELL_QUOTES = re.compile("['\u2018\u2019\u201a\u201b]")
_CMD_SYNTAX = re.compile(r'[&|<>^()%!"]')
_MSYS2_SYNTAX = re.compile(r"""^$|^[~@]|[\s"'*?(){}\[]""")


def quote(text: str, shell: Shell) -> str:
    """One argument, as typed at that shell's prompt."""
    if shell == "bash":
        return shlex.quote(text)
    if shell == "powershell":
        return text if _BARE_IN_POWERSHELL.fullmatch(text) else powershell_string(text)
    return _quote_for_cmd(text)


def join(argv: Iterable[str], shell: Shell) -> str:
    """A whole command, as typed at that shell's prompt."""
    line = " ".join(quote(argument, shell) for argument in argv)
    return f"& {line}" if shell == "powershell" and line.startswith("'") else line


def msys2_command_line(argv: Iterable[str]) -> str:
    """The command line for an MSYS2 program, which expands its own arguments as a shell would."""
    return " ".join(_in_quotes(word) if _MSYS2_SYNTAX.search(word) else word for word in argv)


def assignment(name: str, value: str | None, shell: Shell) -> str:
    """The line of a script that sets a variable, or unsets it."""
    plain_name = re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)
    if shell == "cmd":
        if re.search("[\r\n]", value or ""):
            raise UsageError(
                "cannot-quote",
                f"cmd cannot put a line break in {name}",
                "Use --shell powershell, which can.",
            )
        return "@set " + escape_for_cmd(f"{name}={value or ''}").replace("^%", "%%")
    if shell == "powershell":
        braced = "${env:" + re.sub(r"[`{}]", r"`\g<0>", name) + "}"
        variable = f"$env:{name}" if plain_name else braced
        return f"{variable} = {'$null' if value is None else _ascii_for_powershell(value)}"
    if not plain_name:
        return f"# bash has no way to name {name!a}"
    return f"unset {name}" if value is None else f"export {name}={shlex.quote(value)}"


def powershell_string(text: str) -> str:
    return "'" + _POWERSHELL_QUOTES.sub(r"\g<0>\g<0>", text) + "'"


def escape_for_cmd(text: str) -> str:
    """Put a caret before each character that cmd would act on."""
    return _CMD_SYNTAX.sub(r"^\g<0>", text)


def _ascii_for_powershell(text: str) -> str:
    """Text as an expression in ASCII.

    PowerShell 5.1 reads a pipe in one code page, and a script in another.
    """
    parts = re.split(r"([^\x00-\x7f])", text)
    return " + ".join(
        f"[char]::ConvertFromUtf32(0x{ord(part):X})" if index % 2 else powershell_string(part)
        for index, part in enumerate(parts)
    )


def _quote_for_cmd(text: str) -> str:
    argument = subprocess.list2cmdline([text])
    # Quotes shield everything from cmd but these three.
    if re.search(r'[%!"]', text):
        return escape_for_cmd(argument)
    if _CMD_SYNTAX.search(text):
        return _in_quotes(text)
    return argument


def _in_quotes(text: str) -> str:
    """One argument of a Windows command line, in double quotes even if it has no space."""
    argument = subprocess.list2cmdline([text])
    if argument.startswith('"'):
        return argument
    return '"' + re.sub(r"\\+$", r"\g<0>\g<0>", argument) + '"'
