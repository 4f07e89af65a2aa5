"""Chooses the target's Python: a pin, or the user's own folder."""

import re
from dataclasses import dataclass
from pathlib import Path

from woa.errors import UsageError
from woa.store.pins import Pin, Pins

# The newest for which wheels are commonly published.
DEFAULT_PYTHON = "3.14"
_VERSION = re.compile(r"3\.[0-9]{1,2}(\.[0-9]{1,3})?t?")
_PLATFORM = "windows-arm64"
_FREE_THREADED = "python-nogil"


@dataclass(frozen=True)
class Interpreter:
    """A Windows CPython. `version` is like 3.14, 3.14.7 or 3.14t; `source` is where it comes from.

    The version of a user's folder is empty if the folder is left to say it.
    """

    version: str
    source: Pin | Path


def choose_interpreter(version: str | None, root: Path | None, pins: Pins) -> Interpreter:
    """The Python in `root`, else the pinned one of that version, else the default one."""
    version = (version or "").strip().lower()
    if version and not _VERSION.fullmatch(version):
        fix = "Give one such as 3.14, or 3.14t for the free-threaded build."
        raise UsageError("unknown-python", f"{version!r} is not a version of Python", fix)
    if root:
        return Interpreter(version, _folder_of_program(root))
    pinned = pinned_interpreters(pins)
    version = version or DEFAULT_PYTHON
    name = _FREE_THREADED if is_free_threaded(version) else "python"
    if pin := pins.get(name, _PLATFORM, version.removesuffix("t")):
        return _of_pin(pin)
    raise UsageError(
        "no-pin",
        f"there is no pin of Python {version} for {_PLATFORM}",
        f"Choose one of {', '.join(it.version for it in pinned)}. "
        "Or give your own, with --python-root DIR or --pins FILE.",
    )


def pinned_interpreters(pins: Pins) -> list[Interpreter]:
    """One for each minor version and ABI, the oldest first."""
    found: dict[str, Interpreter] = {}
    for pin in pins:
        is_python = pin.name in ("python", _FREE_THREADED) and pin.platform == _PLATFORM
        if is_python and _VERSION.fullmatch(pin.version):
            found.setdefault(short_version(_of_pin(pin).version), _of_pin(pin))
    return sorted(found.values(), key=lambda it: version_order(it.version))


def is_free_threaded(version: str) -> bool:
    return version.endswith("t")


def short_version(version: str) -> str:
    """The version without its third number: 3.14t for 3.14.7t."""
    return re.sub(r"^(3\.\d+)\.\d+", r"\1", version)


def version_order(version: str) -> tuple[int, bool]:
    return int(version.removesuffix("t").split(".")[1]), is_free_threaded(version)


def _of_pin(pin: Pin) -> Interpreter:
    return Interpreter(f"{pin.version}t" if pin.name == _FREE_THREADED else pin.version, pin)


def _folder_of_program(root: Path) -> Path:
    # NuGet's packages keep Python one level down.
    for folder in (root, root / "tools"):
        if any(folder.glob("[Pp][Yy][Tt][Hh][Oo][Nn]*.[Ee][Xx][Ee]")):
            return folder.resolve()
    raise UsageError(
        "bad-python-root",
        f"{root} has no python.exe",
        "Give --python-root the folder of a whole Windows CPython, not of a venv.",
    )
