"""Which names of flags, variables, keys and headers stand for credentials, in any letter case."""

import re

_KINDS_OF_KEY = "api|access|secret|private|auth|signing|licen[cs]e|encryption|account|app"
_WORD = rf"token|secrets?|passw(?:or)?d|passphrase|credentials?|(?:{_KINDS_OF_KEY})[_.-]?key"
# These are the ends of many other words, and PWD and PASS mean something else by themselves.
_SHORT_WORD = r"[_.-](?:pass|pwd|pat|auth|key)"
_AT_THE_END = re.compile(rf"(?:{_WORD}|{_SHORT_WORD})[0-9]*\Z", re.I)
_FURTHER_IN = re.compile(rf"(?:{_WORD})([_-][\w-]+)\Z", re.I)
_NO_SECRET = re.compile(r"(?:cache|sort|public|pub|primary|foreign|registry|hash)[_.-]key\Z", re.I)
# After these, as in TOKEN_FILE, the value only says something about a secret.
_ABOUT_ONE = re.compile(
    r"[_-](?:file|path|dir|folder|root|home|url|uri|name|type|kind|size|len|length|count|limit|max"
    r"|min|timeout|helper|command|provider|backend|store|library|libraries|libs?|executable"
    r"|found|version|flags|test|env|var|variable|prefix)s?(?![a-z])",
    re.I,
)
# Every such name holds one of these. They let most lines of a log pass without a search.
HINTS = ("token", "secret", "pass", "credential", "key", "pwd", "auth", "_pat", "-pat", ".pat")


def ends_in_a_secret(name: str) -> bool:
    return bool(_AT_THE_END.search(name)) and not _NO_SECRET.search(name)


def is_secret_name(name: str) -> bool:
    further_in = _FURTHER_IN.search(name)
    return ends_in_a_secret(name) or bool(further_in and not _ABOUT_ONE.search(further_in[1]))
