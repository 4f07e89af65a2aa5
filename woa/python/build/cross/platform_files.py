"""Gives a build requirement, such as numpy, the headers and static libraries of its Windows wheel.

Code that is compiled against this machine's headers would link, and then misread its data.
"""

import re
from collections.abc import Callable
from importlib.metadata import Distribution, distributions
from pathlib import Path

from packaging.utils import canonicalize_name

from woa.errors import WoaError
from woa.python.build.cross.msvc.tables import REPLACED_LIBRARIES
from woa.python.build.quirks import quirks_of
from woa.system.files import remove, write_file
from woa.toolchain.targets import TARGETS, Target

# Runs `uv pip install` with these arguments.
Install = Callable[..., None]
# Each of MSVC's objects asks the linker for Microsoft's runtime, and for its own Python's library.
_REQUEST = re.compile(rf'(?i)/defaultlib:"?({REPLACED_LIBRARIES})(\.lib)?"?(?![\w.])'.encode())


def take_platform_files(site: Path, scratch: Path, machine: Target, install: Install) -> None:
    """Change each package in `site` that has `platform-headers`."""
    for installed in list(distributions(path=[str(site)])):
        if quirks_of(canonicalize_name(installed.name)).platform_headers:
            _take(installed, site, scratch, machine, install)


def _take(
    installed: Distribution, site: Path, scratch: Path, machine: Target, install: Install
) -> None:
    release = f"{installed.name}=={installed.version}"
    folder = scratch / f"{installed.name}-{installed.version}"

    def unpack(target: Target) -> None:
        platform = f"--python-platform={target.cpu}-pc-windows-msvc"
        install(platform, "--only-binary=:all:", "--no-deps", f"--target={folder}", release)

    patterns = ["*.h", "*.lib"]
    try:
        unpack(machine)
    except WoaError:
        if machine.name == "x64":
            raise
        # C's types are the same on all 64-bit Windows. A build that links a library will stop.
        unpack(TARGETS["x64"])
        patterns = ["*.h"]
    for file in installed.files or ():
        if file.suffix in (".a", ".lib"):
            remove(site / file)
    for path in (path for pattern in patterns for path in folder.rglob(pattern)):
        data = path.read_bytes()
        if path.suffix == ".lib":
            data = _REQUEST.sub(lambda request: b" " * len(request[0]), data)
        write_file(site / path.relative_to(folder), data)
