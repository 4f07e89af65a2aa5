"""Gives a cross-built wheel the target's tags, and a mark that says how it was made."""

import re
from dataclasses import dataclass
from pathlib import Path

from packaging.tags import parse_tag
from packaging.utils import parse_wheel_filename

from woa import __version__
from woa.python.target import PythonTarget
from woa.wheels.linking import BINARIES, imported_dlls, linked_to_stable_abi
from woa.wheels.metadata import Headers
from woa.wheels.repacking import repack
from woa.wheels.wheel import Wheel

_MARK = "Cross-Built-By"
# Build backends take the stable ABI's suffix from the Python that runs them.
_STABLE_SUFFIX = re.compile(r"\.abi3t?(-[\w-]+)?\.so$")
_VERSION_SUFFIX = re.compile(r"\.cp3\d+t?-win\w+\.pyd$")
_OLDEST_ABI3T = 15


@dataclass(frozen=True)
class StableAbi:
    """The tags of a wheel for one Python, such as cp39, and all later ones."""

    python: str
    abi: str

    @property
    def dll(self) -> str:
        """From 3.15, Pythons with and without the GIL both have python3t.dll."""
        return "python3t.dll" if "abi3t" in self.abi else "python3.dll"


def is_cross_built(wheel: Path) -> bool:
    """Whether woa compiled it on a machine that could not run it."""
    with Wheel(wheel) as opened:
        return bool(Headers(opened.info("WHEEL")).value(_MARK))


def stable_from(built: Path, target: PythonTarget) -> StableAbi | None:
    """The stable ABI that a wheel says it is for, if the target has one."""
    tags = [tag for tag in parse_wheel_filename(built.name)[3] if tag.abi in ("abi3", "abi3t")]
    if not tags or (target.free_threaded and target.minor < _OLDEST_ABI3T):
        return None
    abis = {tag.abi for tag in tags}
    oldest = min(target.minor, *(int(tag.interpreter[3:]) for tag in tags))
    # Without the GIL, Python's headers give abi3t to whoever asks for the limited API.
    if target.free_threaded:
        abis.add("abi3t")
    if "abi3t" in abis:
        oldest = max(oldest, _OLDEST_ABI3T)
    return StableAbi(f"cp3{oldest}", ".".join(sorted(abis)))


def mark(built: Path, target: PythonTarget, folder: Path, stable: StableAbi | None = None) -> Path:
    """Copy a wheel into `folder`, with woa's mark, and the tags of the target or of `stable`."""
    stem, python, abi, _ = built.stem.rsplit("-", 3)
    dll = f"{target.library}.dll"
    if stable:
        python, abi = stable.python, stable.abi
    elif abi != "none" or not python.startswith("py") or dll in imported_dlls(built):
        python, abi = target.interpreter, target.abi
    tag = f"{python}-{abi}-{target.platform}"

    def edit(name: str, data: bytes) -> tuple[str, bytes]:
        if re.fullmatch(r"[^/]+\.dist-info/WHEEL", name):
            headers = Headers(data)
            headers.replace("Tag", sorted(map(str, parse_tag(tag))))
            headers.replace(_MARK, [f"woa {__version__}"])
            return name, bytes(headers)
        if stable and name.lower().endswith(BINARIES):
            name = _VERSION_SUFFIX.sub(".pyd", name)
            data = linked_to_stable_abi(data, dll, stable.dll)
        return _STABLE_SUFFIX.sub(".pyd", name), data

    return repack(built, folder / f"{stem}-{tag}.whl", None, edit)
