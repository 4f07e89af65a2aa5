"""Keeps credentials out of logs, records, manifests, messages and JSON.

In a command's argument it is certain where a secret ends, and in a line of text it is not. So
the secrets of arguments are remembered, and masked wherever a child prints them again.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import IO
from urllib.parse import unquote

from woa.system.secret_places import secrets_in, secrets_in_unparsed, takes_next_word

MASK = "***"
_LONGEST_LINE = 1 << 20
_LONGEST_PATH = 260
_LONGEST_WORD = 1 << 13
# A shorter secret, or a plain word, is masked only with the text around it: it may be "build".
_TELLING = re.compile(r"(?![A-Za-z][a-z]*\Z).{8,}|(?=.*[0-9])(?=.*[A-Za-z]).{6,}", re.DOTALL)
# What to put in place of each text that is known to hold a secret.
_known: dict[str, str] = {}


def redact(text: str) -> str:
    """Text with each secret masked."""
    for secret, shown in _known.items():
        if secret in text:
            text = text.replace(secret, shown)
    return _masked(text, secrets_in(text, whole_word=False))


def redact_unparsed(line: str) -> str:
    """A line that could not be parsed, with all masked that follows a secret's name."""
    return redact(_masked(line, secrets_in_unparsed(line)))


def redact_words(words: Iterable[str]) -> list[str]:
    """A command's arguments with each secret masked."""
    words = list(words)
    learn_secrets(words)
    shown = []
    for flag, word in pairwise(["", *words]):
        lead = f"{flag}=" if takes_next_word(flag, word) else ""
        spans = secrets_in(lead + word, whole_word=True)
        inside = [(max(start - len(lead), 0), end - len(lead)) for start, end in spans]
        shown.append(redact(_masked(word, [span for span in inside if span[1] > 0])))
    return shown


def has_secret(word: str) -> bool:
    return bool(secrets_in(word, whole_word=True))


def learn_secrets(words: Iterable[str]) -> None:
    """Remember the secrets in arguments, URLs or NAME=VALUE texts."""
    global _known
    found: dict[str, str] = {}
    for flag, word in pairwise(["", *words]):
        text = f"{flag}={word}" if takes_next_word(flag, word) else word
        # One argument may hold several, as CFLAGS and a shell's script do.
        for start, end in {*secrets_in(text, whole_word=True), *secrets_in(text, whole_word=False)}:
            found |= _forms(text[max(start - 3, 0) : start], text[start:end], text[end : end + 1])
    if found.keys() - _known.keys():
        # Longest first. A new table, as another thread may be reading the old.
        _known = dict(sorted((_known | found).items(), key=lambda item: -len(item[0])))


def learn_settings(settings: Mapping[str, object]) -> None:
    """Remember the secrets in variables, or at any depth in a parsed file."""
    for name, value in settings.items():
        waiting = [value]
        for item in waiting:
            if isinstance(item, Mapping):
                learn_settings(item)
            elif isinstance(item, list):
                learn_secrets(word for word in item if isinstance(word, str))
                waiting += (inner for inner in item if not isinstance(inner, str))
            elif isinstance(item, str):
                learn_secrets([f"{name}={item}"])


def redacted_lines(stream: IO[bytes]) -> Iterator[bytes]:
    """A stream's lines with each secret masked. A very long one comes in pieces."""
    rest = b""
    while line := rest + stream.readline(_LONGEST_LINE):
        rest = b""
        if len(line) >= _LONGEST_LINE and not line.endswith(b"\n"):
            # Cut between words, so that no secret is cut.
            cut = line.rfind(b" ", -_LONGEST_WORD) + 1 or len(line)
            line, rest = line[:cut], line[cut:]
        # Any code page comes through unchanged.
        yield redact(line.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")


def _forms(before: str, secret: str, after: str) -> dict[str, str]:
    """The ways in which a secret may be printed, each with its mask."""
    if secret == MASK:
        return {}
    forms = {}
    for form in _quoted(secret):
        forms[before + form + after] = before + MASK + after
        if before.endswith("="):
            forms[f"{before[:-1]} {form}"] = f"{before[:-1]} {MASK}"
    # Text that is taken for a path is shown without doubled slashes, or up to one of them.
    path = re.sub("/+", "/", secret)
    for slash in re.finditer(r"(?<=...)/|\Z", path[:_LONGEST_PATH]):
        if "/" in path[1:] and "://" not in secret and not os.path.isabs(secret):
            forms[before + path[: slash.start()]] = before + MASK
    parts = {secret, secret.partition(":")[2], secret.partition(" ")[2], secret.strip("\\'\"")}
    for part in filter(_TELLING.fullmatch, parts | set(map(unquote, parts))):
        # The place of a key is no secret, and other paths may start with it.
        if not (os.path.isabs(part) and os.path.exists(part)):
            forms |= dict.fromkeys(_quoted(part), MASK)
    return forms


def _quoted(text: str) -> set[str]:
    """Text as it stands inside the quotes of shells, Python and JSON."""
    single = {text.replace("'", quote) for quote in ("'", "''", "\\'", "'\\''", "'\"'\"'")}
    return single | {
        text.replace("\\", "\\\\").replace('"', '\\"'),
        repr(text)[1:-1],
        json.dumps(text)[1:-1],
    }


def _masked(text: str, spans: list[tuple[int, int]]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])
