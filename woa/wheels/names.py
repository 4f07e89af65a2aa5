"""Whether the names in a wheel can all be made on a Windows disk."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise, starmap

from woa.errors import Finding
from woa.formats.zip.layout import Member
from woa.system.windows_names import is_reserved
from woa.wheels.wheel import Wheel

# With its closing zero, a path has 260 characters at most.
_LONGEST_PATH = 259
_LONGEST_PART = 255
# A longer path is a fault already, and listing its folders takes the square of its length.
_DEEPEST_WALKED = 1024
_USUAL_PLACE = r"C:\Users\username\AppData\Local\Programs\Python\Python311-arm64\Lib\site-packages"
_SHORTEST_PLACE = r"C:\v\Lib\site-packages"
_SCHEMES = ("purelib", "platlib", "headers", "scripts", "data")
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:")


def escapes(name: str) -> bool:
    return bool(_ABSOLUTE.match(name)) or "/../" in f"/{name}/".replace("\\", "/")


def clashes(wheel: Wheel, key: Callable[[Member], str]) -> Iterator[tuple[str, str]]:
    """The names of each member whose key an earlier one has, and of that one."""
    # Hashes take far less memory than keys, and leave few members to look at closely.
    hashes = sorted(hash(key(member)) for member in wheel)
    suspects = {one for one, other in pairwise(hashes) if one == other}
    if not suspects:
        return
    first: dict[str, Member] = {}
    for member in wheel:
        if hash(key(member)) in suspects and first.setdefault(key(member), member) != member:
            yield first[key(member)].name, member.name


def name_findings(wheel: Wheel) -> Iterator[Finding]:
    # Each folder as Windows compares it, and as it is first spelled.
    folders: dict[str, str] = {}
    for member in wheel:
        name = member.name
        if escapes(name):
            yield _error("name-escapes", f"{name} would be installed outside the target folder")
            continue
        if is_reserved(name):
            yield _error("name-reserved", f"{name!r} is not a name that Windows allows")
        if member.is_folder:
            continue
        place, path = _installed(name)
        if place is None:
            yield _error(
                "name-scheme", f"{name} lies in .data but in none of {', '.join(_SCHEMES)}"
            )
            continue
        yield from _length_findings(name, path)
        folder = place + path if len(path) < _DEEPEST_WALKED else ""
        while folder := folder.rpartition("/")[0]:
            if first := folders.get(folded(folder)):
                if first != folder:
                    # They merge, and Python then finds only the first spelling.
                    yield _collision(f"{first}/", f"{folder}/")
                break
            folders[folded(folder)] = folder
    yield from starmap(_collision, clashes(wheel, _key))
    for member in wheel:
        if first := folders.get(_key(member)):
            yield _collision(member.name, f"{first}/")


def _key(member: Member) -> str:
    """The same for two files that would be installed as one. Installers pass over folders."""
    place, path = _installed(member.name)
    if place is None or member.is_folder:
        return f"\0{member.offset}"
    return folded(place + path)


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


def folded(path: str) -> str:
    """A path as NTFS compares it.

    NTFS compares upper case, one letter at a time: 'ß' is not 'SS'.
    """
    if path.isascii():
        return path.upper()
    return "".join(c.upper() if len(c.upper()) == 1 else c for c in path)


def _length_findings(name: str, path: str) -> Iterator[Finding]:
    def units(text: str) -> int:
        return len(text.encode("utf-16-le")) // 2

    length = 1 + units(path)
    if len(_USUAL_PLACE) + length <= _LONGEST_PATH:
        return
    if max(map(units, path.split("/"))) > _LONGEST_PART:
        yield _error("name-too-long", f"{name} has a part of more than {_LONGEST_PART} characters")
        return
    room = _LONGEST_PATH - length
    fits = room >= len(_SHORTEST_PLACE)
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
        return _error("name-collision", f"{first} is in the wheel twice")
    return _error("name-collision", f"{first} and {second} are the same place on Windows")


def _error(id: str, message: str) -> Finding:
    return Finding(id, "error", message, "Rename or remove it, and pack the wheel again.")
