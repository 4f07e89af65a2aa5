"""Gives a cross-built wheel the target's tags, and a mark that says how it was made."""

import re
from pathlib import Path

from woa import __version__
from woa.formats.zip.content import Content
from woa.wheelhouse.target import PythonTarget
from woa.wheels.metadata import Headers
from woa.wheels.wheel import Wheel
from woa.wheels.writer import new_wheel

_MARK = "Cross-Built-By"
# Build backends take the stable ABI's suffix from the Python that runs them.
_STABLE_SUFFIX = re.compile(r"\.abi3\.so$")


def is_cross_built(wheel: Path) -> bool:
    """Whether woa compiled it on a machine that could not run it."""
    with Wheel(wheel) as opened:
        return bool(Headers(opened.info("WHEEL")).value(_MARK))


def mark(built: Path, target: PythonTarget, folder: Path) -> Path:
    """Copy a wheel into `folder`, with the target's tag and woa's mark.

    Every extension links this version's DLL, so none is tagged for the stable ABI.
    """
    tag = f"{target.abi}-{target.abi}-{target.platform}"
    marked = folder / f"{built.name.rsplit('-', 3)[0]}-{tag}.whl"
    with Wheel(built) as old, new_wheel(marked, old.info_folder) as new:
        headers = Headers(old.info("WHEEL"))
        headers.replace("Tag", [tag])
        headers.replace(_MARK, [f"woa {__version__}"])
        for member in old:
            if member.name == f"{old.info_folder}/WHEEL":
                new.write(member.name, bytes(headers), like=member)
            elif old.is_recorded(member.name):
                data = b"".join(Content(old, member).pieces())
                new.write(_STABLE_SUFFIX.sub(".pyd", member.name), data, like=member)
    return marked
