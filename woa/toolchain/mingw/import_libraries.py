"""Import libraries for Windows' own DLLs, made from the export lists that come with MinGW-w64."""

from pathlib import Path, PurePath

from woa.system.process import Command, run
from woa.toolchain.mingw.compiler import Mingw


def make_import_library(mingw: Mingw, name: str, folder: Path) -> Path | None:
    """Write libNAME.a into `folder`, unless Windows has no such DLL."""
    lists = Path(mingw.sources, "libc/mingw")
    own = "lib64" if mingw.target.name == "x64" else "libarm64"
    name = name.lower()
    places = (f"{own}/{name}.def", f"lib-common/{name}.def", f"lib-common/{name}.def.in")
    exports = next((lists / place for place in places if (lists / place).is_file()), None)
    if exports is None:
        return None
    if exports.suffix == ".in":
        template, exports = exports, folder / f"{name}.def"
        settings = [f"-DDEF_{mingw.target.name.upper()}", f"-I{lists / 'def-include'}"]
        _zig(mingw, "clang", "-E", "-P", "-w", "-xc", *settings, template, "-o", exports)
    library = folder / f"lib{name}.a"
    _zig(mingw, "dlltool", "-m", mingw.target.dlltool_machine, "-d", exports, "-l", library)
    return library


def _zig(mingw: Mingw, *arguments: str | PurePath) -> None:
    run(Command([mingw.zig, *arguments]))
