"""File names as Windows takes them: which it refuses, and which it cannot tell apart."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

_RESERVED = re.compile(
    r'[<>:"|?*\\\x00-\x1f]'
    r"|[. ](/|\Z)"
    # A device's name stays one whatever extension follows it.
    r"|(\A|/)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\.|/|\Z)",
    re.IGNORECASE,
)
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:")


def is_reserved(path: str) -> bool:
    """Whether Windows refuses, or changes, any name in a relative path with forward slashes."""
    return bool(_RESERVED.search(f"/{path}/".replace("/./", "/")[1:]))


def escapes(name: str) -> bool:
    """Whether a path in an archive leads out of the folder that it is unpacked in."""
    return bool(_ABSOLUTE.match(name)) or "/../" in f"/{name}/".replace("\\", "/")


def folded(path: str) -> str:
    """A path as NTFS compares it: in upper case, one letter at a time, so 'ß' is not 'SS'."""
    if path.isascii():
        return path.upper()
    return "".join(c.upper() if len(c.upper()) == 1 else c for c in path)


def clashes(
    names: Callable[[], Iterable[str]], key: Callable[[str], str | None]
) -> Iterator[tuple[str, str]]:
    """Each name whose key an earlier name has, after that name. The key None is nobody's."""
    # Hashes take far less memory than keys, and leave few names to look at closely.
    hashes = sorted(hash(it) for it in map(key, names()) if it is not None)
    suspects = {one for one, other in pairwise(hashes) if one == other}
    first: dict[str, str] = {}
    for name in names() if suspects else ():
        if (place := key(name)) is not None and hash(place) in suspects:
            if place in first:
                yield first[place], name
            first.setdefault(place, name)
