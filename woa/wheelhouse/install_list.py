"""The list, with hashes, from which pip installs a wheelhouse."""

from collections.abc import Iterable
from pathlib import Path

from woa.system.files import sha256_of, write_file
from woa.wheelhouse.model import Provided

# Not requirements.txt, which may be the user's own.
NAME = "woa-requirements.txt"
_HEADER = f"""\
# Written by woa wheelhouse, schema 1. In this folder, run:
#   pip install --no-index --find-links . --require-hashes -r {NAME}
"""


def write_install_list(out: Path, wheels: Iterable[Provided]) -> Path:
    lines = sorted(
        f"{wheel.package}=={wheel.version} --hash=sha256:{sha256_of(wheel.path)}\n"
        for wheel in wheels
    )
    write_file(out / NAME, _HEADER + "".join(lines))
    return out / NAME
