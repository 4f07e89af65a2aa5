"""@FILE arguments, as GNU's tools read them. Most commands have none, so imports wait."""

import os

_DEEPEST = 16
_WORD = r"""(?sa)(?:\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^\s"'\\])+"""
_QUOTED = r"""(?s)\\(.)|"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'"""


def expand_response_files(arguments: list[str], depth: int = 0) -> list[str]:
    words = []
    for argument in arguments:
        if not (argument.startswith("@") and os.path.isfile(argument[1:])):
            words.append(argument)
        elif depth == _DEEPEST:
            from woa.errors import UsageError

            raise UsageError("bad-option", f"the response file {argument[1:]} includes itself")
        else:
            words += expand_response_files(split_words(_read(argument[1:])), depth + 1)
    return words


def _read(name: str) -> str:
    from pathlib import Path

    from woa.system.text import open_text

    with open(name, "rb") as file:
        return open_text(file, Path(name), newline="").read()


def split_words(text: str) -> list[str]:
    """Split by GNU's rules, in which a backslash escapes even inside quotes."""
    import re

    def unquote(match: re.Match[str]) -> str:
        return match[1] or re.sub(r"(?s)\\(.)", r"\1", match[2] or match[3] or "")

    return [re.sub(_QUOTED, unquote, word) for word in re.findall(_WORD, text)]


def join_words(words: list[str]) -> str:
    return "\n".join('"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"' for word in words)
