"""Keeps credentials out of logs, records, manifests, messages and JSON.

In a command's argument it is certain where a secret ends, and in a line of text it is not. So
the secrets of arguments are remembered, and masked wherever a child prints them again.
"""

import re
from collections.abc import Iterable, Iterator
from typing import IO
from urllib.parse import unquote

from woa.system.secret_places import secrets_in

MASK = "***"
_LONGEST_LINE = 1 << 20
_LONGEST_WORD = 1 << 13
# A shorter secret, or a plain word, is masked only with the text around it: it may be "build".
_TELLING = re.compile(r"(?![A-Za-z][a-z]*\Z).{8,}", re.DOTALL)
# What to put in place of each text that is known to hold a secret.
_known: dict[str, str] = {}


def redact(text: str) -> str:
    """Text with each secret masked."""
    for secret, shown in _known.items():
        if secret in text:
            text = text.replace(secret, shown)
    return _masked(text, secrets_in(text, whole_word=False))


def redact_words(words: Iterable[str]) -> list[str]:
    """A command's arguments with each secret masked."""
    words = list(words)
    learn_secrets(words)
    return [redact(word) for word in words]


def has_secret(word: str) -> bool:
    return bool(secrets_in(word, whole_word=True))


def learn_secrets(words: Iterable[str]) -> None:
    """Remember the secrets in arguments, URLs or NAME=VALUE texts."""
    global _known
    found: dict[str, str] = {}
    flag = ""
    for word in words:
        # The value of a flag may be the next word.
        text = f"{flag}={word}" if flag and not word.startswith("-") else word
        flag = word if word.startswith("--") and "=" not in word else ""
        for start, end in secrets_in(text, whole_word=True):
            found |= _forms(text[max(start - 3, 0) : start], text[start:end], text[end : end + 1])
    if found.keys() - _known.keys():
        # Longest first. A new table, as another thread may be reading the old.
        _known = dict(sorted((_known | found).items(), key=lambda item: -len(item[0])))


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
    parts = {secret, secret.partition(":")[2], secret.partition(" ")[2]}
    for part in filter(_TELLING.fullmatch, parts | set(map(unquote, parts))):
        forms |= dict.fromkeys(_quoted(part), MASK)
    return forms


def _quoted(text: str) -> set[str]:
    """Text as it stands inside the quotes of shells, Python and JSON."""
    single = {text.replace("'", quote) for quote in ("'", "''", "\\'", "'\\''", "'\"'\"'")}
    return single | {text.replace("\\", "\\\\").replace('"', '\\"'), repr(text)[1:-1]}


def _masked(text: str, spans: list[tuple[int, int]]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])
