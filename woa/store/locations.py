"""The places that a file can come from: web addresses, files and folders."""

import os
import re
from pathlib import Path
from urllib.parse import quote, unquote

# The second form is a password with a slash in it that nobody escaped.
_USER = re.compile(r"^(\w+://)(?:[^/]*@|[^/:\[]*:(?!\d*/).*@)", re.DOTALL)


def scheme(location: str) -> str:
    """A URL's scheme in lower case, and nothing for a path."""
    found = re.match(r"([A-Za-z][\w+.-]+)://|(file):", location, re.IGNORECASE)
    return (found[1] or found[2]).lower() if found else ""


def is_remote(location: str) -> bool:
    return scheme(location) in ("http", "https")


def is_supported(location: str) -> bool:
    return bool(location) and scheme(location) in ("", "file", "http", "https")


def shown(location: str) -> str:
    """A location without its user, password and query, any of which may be a credential."""
    return re.split(r"[?#]", _USER.sub(r"\1", location))[0] if scheme(location) else location


def last_name(location: str) -> str:
    """The end of the path; nothing for a bare host, or after a final slash."""
    name = re.split(r"[/\\]", re.sub(r"^\w+://[^/]*", "", shown(location)))[-1]
    return unquote(name) if scheme(location) else name


def below(folder: str, name: str) -> str:
    """The file `name` in a folder, or under a URL whose query it keeps."""
    if not scheme(folder):
        return os.path.join(folder, name)
    base, mark, query = folder.partition("?")
    return f"{base.rstrip('/')}/{quote(name)}{mark}{query}"


def local_path(location: str) -> Path:
    if not scheme(location):
        return Path(os.path.expanduser(location))
    from urllib.request import url2pathname

    # Without a host the slashes are padding; with one, they start a Windows network path.
    return Path(url2pathname(re.sub(r"(?i)^file:(?://(?:localhost)?(?=/))?", "", location)))
