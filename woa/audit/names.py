"""Whether the names in a wheel, a zip or a folder can all be made on a Windows disk."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import starmap

from woa.errors import Finding
from woa.system.windows_names import clashes, escapes, folded, is_reserved

# With its closing zero, a path has 260 characters at most.
_LONGEST_PATH = 259
_LONGEST_PART = 255
# A longer path is a fault already, and listing its folders takes the square of its length.
_DEEPEST_WALKED = 1024
# Where the files go: usually, and at the shortest.
_SITE_PACKAGES = (
    r"C:\Users\username\AppData\Local\Programs\Python\Python311-arm64\Lib\site-packages",
    r"C:\v\Lib\site-packages",
)
_ANY_FOLDER = (r"C:\x", r"C:\x")
_SCHEMES = ("purelib", "platlib", "headers", "scripts", "data")


def name_findings(names: Callable[[], Iterable[str]], *, in_wheel: bool) -> Iterator[Finding]:
    """The findings for what `names` lists, each time that it is called. A folder ends in "/"."""

    def place_of(name: str) -> tuple[str | None, str]:
        return _installed(name) if in_wheel else ("", name)

    def key(name: str) -> str | None:
        place, path = place_of(name)
        return None if place is None or name.endswith("/") else folded(place + path)

    # Each folder as Windows compares it, and as it is first spelled.
    folders: dict[str, str] = {}
    for name in names():
        if escapes(name):
            yield _error("name-escapes", f"{name} leads out of the folder that it is put in")
            continue
        if is_reserved(name):
            yield _error("name-reserved", f"{name!r} is not a name that Windows allows")
        if name.endswith("/"):
            continue
        place, path = place_of(name)
        if place is None:
            message = f"{name} lies in .data but in none of {', '.join(_SCHEMES)}"
            yield _error("name-scheme", message)
            continue
        yield from _length_findings(name, path, _SITE_PACKAGES if in_wheel else _ANY_FOLDER)
        folder = place + path if len(path) < _DEEPEST_WALKED else ""
        while folder := folder.rpartition("/")[0]:
            if first := folders.get(folded(folder)):
                # The two merge, which harms only Python: it finds the first spelling alone.
                if first != folder and in_wheel:
                    yield _collision(f"{first}/", f"{folder}/")
                break
            folders[folded(folder)] = folder
    yield from starmap(_collision, clashes(names, key))
    for name in names():
        if first := folders.get(key(name) or ""):
            yield _collision(name, f"{first}/")


def _installed(name: str) -> tuple[str | None, str]:
    """Where a member goes, "" being site-packages, and its path there."""
    if "//" in name or "./" in name:
        name = re.sub(r"(^|(?<=/))\.?/", "", name)
    top, _, rest = name.partition("/")
    if not (rest and top.endswith(".data")):
        return "", name
    scheme, _, path = rest.partition("/")
    if scheme not in _SCHEMES or not path:
        return None, path
    return "" if scheme.endswith("lib") else f"{top}/{scheme}/", path


def _length_findings(name: str, path: str, places: tuple[str, str]) -> Iterator[Finding]:
    usual, shortest = map(len, places)

    def units(text: str) -> int:
        return len(text.encode("utf-16-le")) // 2

    length = 1 + units(path)
    if usual + length <= _LONGEST_PATH:
        return
    if max(map(units, path.split("/"))) > _LONGEST_PART:
        yield _error("name-too-long", f"{name} has a part of more than {_LONGEST_PART} characters")
        return
    room = _LONGEST_PATH - length
    fits = room >= shortest
    where = f"a site-packages folder whose path is longer than {room}" if fits else "any folder"
    yield Finding(
        "name-too-long",
        "warning" if fits else "error",
        f"{name} will pass 260 characters once installed in {where}",
        "Shorten it, or turn on Windows' LongPathsEnabled setting"
        + (r", or install into a venv with a short path, such as C:\v." if fits else "."),
    )


def _collision(first: str, second: str) -> Finding:
    if first == second:
        return _error("name-collision", f"{first} is there twice")
    return _error("name-collision", f"{first} and {second} are the same place on Windows")


def _error(id: str, message: str) -> Finding:
    return Finding(id, "error", message, "Rename or remove it.")
