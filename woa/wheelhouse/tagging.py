"""Gives a cross-built wheel the target's tags, and a mark that says how it was made."""

import re
import zipfile
from pathlib import Path

from woa import __version__
from woa.wheelhouse.target import PythonTarget
from woa.wheels.metadata import Headers
from woa.wheels.wheel import Wheel, record_hash, record_line

_MARK = "Cross-Built-By"
# Build backends take the stable ABI's suffix from the Python that runs them.
_STABLE_SUFFIX = re.compile(r"\.abi3\.so$")


def is_cross_built(wheel: Path) -> bool:
    """Whether woa compiled it on a machine that could not run it."""
    with Wheel(wheel) as opened:
        return bool(Headers(opened.info("WHEEL")).value(_MARK))


def mark(built: Path, target: PythonTarget, folder: Path) -> Path:
    """Every extension links this version's DLL, so none is tagged for the stable ABI."""
    tag = f"{target.abi}-{target.abi}-{target.platform}"
    with Wheel(built) as opened:
        info, headers = opened.info_folder, Headers(opened.info("WHEEL"))
    headers.replace("Tag", [tag])
    headers.replace(_MARK, [f"woa {__version__}"])
    marked = folder / f"{built.name.rsplit('-', 3)[0]}-{tag}.whl"
    rows = []
    with zipfile.ZipFile(built) as old, zipfile.ZipFile(marked, "w", zipfile.ZIP_DEFLATED) as new:
        for member in old.infolist():
            name = _STABLE_SUFFIX.sub(".pyd", member.filename)
            if not (member.is_dir() or name == f"{info}/RECORD"):
                data = bytes(headers) if name == f"{info}/WHEEL" else old.read(member)
                copy = zipfile.ZipInfo(name, member.date_time)
                copy.external_attr = member.external_attr
                new.writestr(copy, data, zipfile.ZIP_DEFLATED)
                rows.append(record_line(name, record_hash([data]), len(data)))
        new.writestr(f"{info}/RECORD", b"".join([*rows, record_line(f"{info}/RECORD", "", "")]))
    return marked
