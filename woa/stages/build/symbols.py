"""Parts a release's binaries from their debug information."""

import os
import re
from contextlib import suppress
from pathlib import Path, PurePath, PurePosixPath

from woa.engine.folders import Files, same_content
from woa.errors import WoaError
from woa.formats import ar

_IMAGE = b"MZ"
# A CodeView record: its mark, the PDB's identity, and the path at which the linker wrote the PDB.
_PDB = re.compile(rb"RSDS.{20}([^\0]{1,1024}\.(?i:pdb))\0", re.DOTALL)


def symbols_folder(out: PurePath) -> PurePath:
    return out.parent / f"{out.name}.symbols"


def split_symbols(files: Files, scratch: Path) -> tuple[dict[str, Path], dict[str, Path]]:
    """The files with their binaries stripped into `scratch`, and the files that hold the symbols.

    Those are each binary as it was built, under the same name, and the PDBs.
    """
    result, symbols = {}, {}
    for name, path in files.items():
        if name.lower().endswith(".pdb"):
            symbols[name] = path
            continue
        result[name] = path
        with path.open("rb") as file:
            start = file.read(len(ar.MARK))
        if start.startswith((_IMAGE, ar.MARK)) and _strip(path, scratch / name):
            result[name], symbols[name] = scratch / name, path
        if start.startswith(_IMAGE) and (pdb := _pdb_of(path)):
            symbols.setdefault(str(PurePosixPath(name).with_name(pdb.name)), pdb)
    return result, symbols


def _strip(binary: Path, target: Path) -> bool:
    """Write a stripped copy. False if there is nothing to strip, or if that would do harm."""
    from woa.toolchain.binutils import strip

    # A signed DLL, a library of another format and a damaged file go on to the audit as they are.
    with suppress(WoaError):
        strip.strip(str(binary), strip.parser().parse_args(["-o", str(target), str(binary)]))
        return not same_content(binary, target)
    return False


def _pdb_of(image: Path) -> Path | None:
    paths = (Path(os.fsdecode(match[1])) for match in _PDB.finditer(image.read_bytes()))
    return next((path for path in paths if path.is_absolute() and os.path.isfile(path)), None)
