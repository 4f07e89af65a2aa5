"""Finds where text holds credentials: in URLs, in headers, and in settings named for them."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from woa.system.secret_names import HINTS, ends_in_a_secret, is_secret_name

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
# A URL that has been mistyped or taken for a path, and logins that tools take with no scheme.
_OTHER_LOGIN = re.compile(
    r"""(?:\b(?:https?|ftps?|grpcs?|ssh)(?::[/\\](?!/)\\*|:(?![/\\])|//)|proxy=(?![a-z0-9+]+://))"""
    r"""([^\s:@/\\]{1,200}:\S{1,500})@""",
    re.I,
)
_USER_FLAG = re.compile(r"""(?<![\w-])--(?:proxy-)?user[= ]['"]?([^\s:]{1,200}:\S+)""")
# Any header given to Bazel counts.
_HEADER = re.compile(
    r"""_header[= ]['"]?[\w-]{1,64}[=:] ?"""
    r"""|(?:authorization|\bcookie|private-token|\bx-[a-z-]{0,30}(?:key|token))(?:=|:(?!:)) ?""",
    re.I,
)
_HINTS = (*HINTS, "_header", "cookie")
_CMAKE_TYPES = "string|bool|path|filepath|internal|static|uninitialized"
# A name, and what joins it to its value. That is only looked at, as Meson's a:b=c has two names.
_SETTING = re.compile(
    r"(?<![\w.-])(?P<name>[\w.-]++)(?="
    rf"(?P<tight>(?::(?i:{_CMAKE_TYPES}))?[:+?]?=(?![ \t]))"  # Make also has := += and ?=.
    r"""|(?P<loose>\\?['"]?\]?[ \t]*+(?:[:+?]?=(?!=)|:(?!:))[ \t]*+)"""  # TOML, JSON and YAML.
    r"""|(?P<space>['"]?,?[ \t]++))"""
)
_SWITCH = re.compile(r"--?(?:no|enable|disable|without|use)[_-]", re.I)
_BOOLEAN = re.compile(r"on|off|true|false|yes|no|0|1", re.I)
_QUOTED = r"""'[^'\n]*'|"(?:[^"\\\n]|\\.)*+"|\\"[^"\n]*\\\""""
_VALUE = re.compile(rf"(?:\"\"\"|\'\'\').*|(?:{_QUOTED})(?!\w)|\S+")
# A header's value may name a scheme first, and cookies come several to a line.
_HEADER_VALUE = re.compile(rf"{_QUOTED}|[A-Za-z][\w-]{{1,20}} (?=[^\s-])\S+|(?:\S+; )*\S+")
# In prose or source code, as in "unexpected token: else", only such a word is taken for a secret.
_LIKE_A_SECRET = re.compile(r"(?=.*[0-9])[^\s(){};]{6,}")
_CLOSING = "'\",;:)]>"


def secrets_in(text: str, whole_word: bool) -> list[Span]:
    """The places of the secrets, in order. With `whole_word` the text is a single argument."""
    spans: list[Span] = []
    if "://" in text:
        for url in _URL[whole_word].finditer(text):
            spans += _in_url(text, *url.span(1), whole_word)
    if "@" in text:
        spans += (login.span(1) for login in _OTHER_LOGIN.finditer(text))
    if "-user" in text:
        spans += (login.span(1) for login in _USER_FLAG.finditer(text))
    if any(map(text.lower().__contains__, _HINTS)):
        spans += _in_headers(text, whole_word)
        spans += _in_settings(text, whole_word, {start for start, _ in spans})
    return sorted(span for span in spans if span[0] < span[1])


def secrets_in_unparsed(line: str) -> list[Span]:
    """The same for a line with a syntax error, in which nothing tells where a value ends."""
    spans = secrets_in(line, whole_word=True)
    spans += (login.span(1) for login in re.finditer(r"[\w.%-]:(?!//)(\S+)@", line))
    for name in re.finditer(r"([\w.-]+)(?::[A-Z]+(?==))?['\"]?[ \t]*[=:]?[ \t]*", line):
        if is_secret_name(name[1]) or name[1].lower() in ("authorization", "cookie"):
            spans.append((name.end(), len(line)))
    return sorted(span for span in spans if span[0] < span[1])


def takes_next_word(flag: str, word: str) -> bool:
    """Whether an argument may be the value of the flag before it."""
    if not re.fullmatch(r"(--?|/)[\w.-]+", flag) or _SWITCH.match(flag):
        return False
    # A password may start with a dash, as short options do.
    return not word.startswith("-") or bool(re.fullmatch(r"-[^-=DILWfm][^=]{7,}", word))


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


def _in_headers(text: str, whole_word: bool) -> Iterator[Span]:
    at = 0
    while header := _HEADER.search(text, at):
        at = header.end()
        if whole_word:
            yield at, len(text)
            return
        if value := _HEADER_VALUE.match(text, at):
            has_words = re.search("authorization|cookie", header[0], re.I) or value[0][0] in "'\""
            secret = value[0] if has_words else value[0].partition(" ")[0]
            at += len(_trimmed(secret))
            yield value.start(), at


def _in_settings(text: str, whole_word: bool, taken: set[int]) -> list[Span]:
    """The values of settings. Those that start at a place in `taken` are a URL's or a header's."""
    spans: list[Span] = []
    for setting in _SETTING.finditer(text):
        if spans and setting.end() < spans[-1][1]:
            continue
        name, joint = setting["name"], setting["tight"] or setting["loose"] or setting["space"]
        if setting["space"] and not name.startswith("-"):
            continue
        start = setting.end() + len(joint)
        is_named = is_secret_name(name) if "=" in joint else ends_in_a_secret(name)
        if not is_named or start in taken or not (value := _VALUE.match(text, start)):
            continue
        secret, before = _trimmed(value[0]), text[max(setting.start() - 2, 0) : setting.start()]
        if _BOOLEAN.fullmatch(text[start:] if whole_word else secret):
            continue
        # An argument that is a header, or an option such as /password:VALUE.
        is_all = before in ("", "/", "=/") or before.endswith("=")
        if whole_word and (setting["tight"] or (setting["loose"] and is_all)):
            spans.append((start, len(text)))
        elif setting["space"]:
            if takes_next_word(name, secret.strip("'\"")):
                spans.append((start, start + len(secret)))
        elif (setting["tight"] and not secret.startswith("=")) or _is_value(name + joint, secret):
            spans.append((start, start + len(secret)))
    return spans


def _is_value(lead: str, word: str) -> bool:
    if re.fullmatch(r"[\w.-]+:", lead):
        return False  # A Bazel label, or a place in a file.
    is_quoted = word.startswith(("'", '"', '\\"')) and lead.lower().strip() != "token:"
    return is_quoted or bool(_LIKE_A_SECRET.fullmatch(word))


def _trimmed(value: str) -> str:
    """A value without the punctuation of the text around it."""
    return value if value.startswith(("'", '"', '\\"')) else value.rstrip(_CLOSING)
