"""Finds where text holds credentials: in URLs, in headers, and in settings named for them."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

Span = tuple[int, int]

# All after a scheme, up to the next. In running text a space ends it too.
_URL = {True: re.compile(r"://((?:(?!://).)+)", re.S), False: re.compile(r"://((?:(?!://)\S)+)")}
_HOST_AND_PORT = re.compile(r"(\[[^\]]*\]|[^:]*)(:[0-9]*)?['\",;)>]*")
_HOST = re.compile(r"localhost|\[|[\w-]{1,63}[.:]\w")
_PARAMETER = re.compile(r"(?:^|[?&;#])([^?&;#=/]+)=([^&#]+)")
_SECRET_PARAMETER = re.compile(
    r"token|secret|passw|pwd|credential|signature|auth(?!or\b)|jwt|session"
    r"|(key|sig|pass|code|hmac|sas|pat)$",
    re.I,
)
_VARIABLE = r"(?:TOKEN|SECRET|PASSWORD|PASSWD|(?:API|ACCESS|SECRET|PRIVATE)_?KEY)"
# What leads up to a secret. Any header given to Bazel counts.
_LEAD = re.compile(
    r"""(?:_header[= ]['"]?[\w-]{1,64}[=:]"""
    r"|(?i:authorization|private-token|x-[a-z-]{0,30}(?:key|token))[=:] ?"
    r"|--(?:[\w-]{0,40}[_-])?(?:token|secret|password|api[_-]?key)="
    rf"|{_VARIABLE}=)"
)
_HINT = re.compile(
    r"_header|uthorization|UTHORIZATION|oken|TOKEN|ecret|SECRET|ssword|PASSW|[Kk][Ee][Yy]"
)
# In running text: a quoted value, or a word and one more if the first may name a scheme.
_VALUE = re.compile(r"""'[^'\n]*'|"[^"\n]*"|(?:[A-Za-z][\w-]{1,20} (?=[^\s-]))?\S+""")
_CLOSING = "'\",;:)]>"


def secrets_in(text: str, whole_word: bool) -> list[Span]:
    """The places of the secrets, in order. With `whole_word` the text is a single argument."""
    spans: list[Span] = []
    if "://" in text:
        for url in _URL[whole_word].finditer(text):
            spans += _in_url(text, *url.span(1), whole_word)
    if _HINT.search(text):
        spans += _after_leads(text, whole_word)
    return sorted(span for span in spans if span[0] < span[1])


def is_secret_variable(name: str) -> bool:
    return bool(re.search(rf"{_VARIABLE}\Z", name))


def without_login(url: str) -> str:
    scheme, mark, rest = url.partition("://")
    login = _login(rest)
    return scheme + mark + rest[len(login) + 1 :] if login else url


def _in_url(text: str, start: int, end: int, whole_word: bool) -> Iterator[Span]:
    rest = text[start:end]
    login = _login(rest)
    # An ssh user's name is no secret, and commands that woa suggests need it.
    if login and (":" in login or not text.endswith("ssh://", 0, start)):
        yield start, start + len(login)
    if query := re.search("[?#]", rest[len(login) :]):
        start += len(login) + query.start()
        for parameter in _PARAMETER.finditer(text, start, end):
            if _SECRET_PARAMETER.search(unquote(parameter[1])):
                value = parameter[2] if whole_word else parameter[2].rstrip(_CLOSING)
                yield parameter.start(2), parameter.start(2) + len(value)


def _login(rest: str) -> str:
    """The user and password at the start of a URL's rest.

    People paste passwords that hold / ? # and @ unescaped, where urlsplit would see a path.
    """
    authority = re.split("[/?#]", rest, maxsplit=1)[0]
    login, _, host = authority.rpartition("@")
    if not login and ":" not in host:
        return ""
    longer, _, later_host = rest.rpartition("@")
    if len(longer) <= len(login):
        return login
    if not _HOST_AND_PORT.fullmatch(host):
        return longer
    # Either host:port/path@more, or a password that starts with digits or holds an @.
    is_path = longer.endswith("/") and _HOST.match(host)
    return longer if _HOST.match(later_host) and not is_path and "." not in host else login


def _after_leads(text: str, whole_word: bool) -> Iterator[Span]:
    at = 0
    while lead := _LEAD.search(text, at):
        at = lead.end()
        if whole_word:
            yield at, len(text)
            return
        if value := _VALUE.match(text, at):
            secret = value[0]
            if "uthorization" not in lead[0].lower() and secret[0] not in "'\"":
                secret = secret.partition(" ")[0]
            if secret[0] not in "'\"":
                secret = secret.rstrip(_CLOSING)
            yield at, at + len(secret)
            at += len(secret)
