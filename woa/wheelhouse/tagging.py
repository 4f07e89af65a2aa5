"""Gives a cross-built wheel the target's tags, and a mark that says how it was made."""

import re
from pathlib import Path

from packaging.utils import parse_wheel_filename

from woa import __version__
from woa.wheelhouse.extensions import BINARIES, imported_dlls, linked_to_stable_abi
from woa.wheelhouse.repacking import repack
from woa.wheelhouse.target import PythonTarget
from woa.wheels.metadata import Headers
from woa.wheels.wheel import Wheel

_MARK = "Cross-Built-By"
# Build backends take the stable ABI's suffix from the Python that runs them.
_STABLE_SUFFIX = re.compile(r"\.abi3\.so$")
_VERSION_SUFFIX = re.compile(r"\.cp3\d+-win\w+\.pyd$")


def is_cross_built(wheel: Path) -> bool:
    """Whether woa compiled it on a machine that could not run it."""
    with Wheel(wheel) as opened:
        return bool(Headers(opened.info("WHEEL")).value(_MARK))


def stable_from(built: Path, target: PythonTarget) -> str | None:
    """The oldest Python, such as cp39, that a wheel of the stable ABI says it is for."""
    tags = parse_wheel_filename(built.name)[3]
    minors = [int(tag.interpreter[3:]) for tag in tags if tag.abi == "abi3"]
    if not minors or target.free_threaded:
        return None
    return f"cp3{min(*minors, target.minor)}"


def mark(built: Path, target: PythonTarget, folder: Path, stable: str | None = None) -> Path:
    """Copy a wheel into `folder`, with the target's tag and woa's mark.

    With `stable`, as `stable_from` gives it, the wheel is for that Python and all later ones.
    """
    stem, python, abi, _ = built.stem.rsplit("-", 3)
    dll = f"{target.library}.dll"
    if stable:
        python, abi = stable, "abi3"
    elif abi != "none" or not python.startswith("py") or dll in imported_dlls(built):
        python, abi = target.interpreter, target.abi

    def edit(name: str, data: bytes) -> tuple[str, bytes]:
        if re.fullmatch(r"[^/]+\.dist-info/WHEEL", name):
            headers = Headers(data)
            headers.replace("Tag", [f"{one}-{abi}-{target.platform}" for one in python.split(".")])
            headers.replace(_MARK, [f"woa {__version__}"])
            return name, bytes(headers)
        if stable and name.lower().endswith(BINARIES):
            name, data = _VERSION_SUFFIX.sub(".pyd", name), linked_to_stable_abi(data, dll)
        return _STABLE_SUFFIX.sub(".pyd", name), data

    return repack(built, folder / f"{stem}-{python}-{abi}-{target.platform}.whl", None, edit)
