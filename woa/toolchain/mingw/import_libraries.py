"""Import libraries for Windows' own DLLs, made from the export lists that come with MinGW-w64."""

import os
import re
import tempfile
from pathlib import Path, PurePath

from woa.system.process import Command, run
from woa.toolchain.mingw.compiler import Mingw, build_environment

_PATHS = "api-ms-win-core-path-l1-1-0"
_WAITING = "api-ms-win-core-synch-l1-2-0"
_WINRT = "api-ms-win-core-winrt-*[0-9]"
_ONECORE = (_PATHS, _WAITING, _WINRT, "version", "api-ms-win-core-memory-l1-1-[3-9]")
_ONECORE_TOO = ("api-ms-win-core-comm-l1-1-[12]", "api-ms-win-core-realtime-l1-1-[12]")
_ONECORE_DLLS = ("ole32", "oleaut32", "bcrypt", "crypt32", "rpcrt4", "shcore", "ws2_32", "iphlpapi")
# The SDK's libraries that are not named after one DLL, with the export lists that make them.
_UMBRELLAS = {
    "ucrt": ("api-ms-win-crt-*-l1-1-0",),
    "synchronization": (_WAITING,),
    "pathcch": (_PATHS,),
    "runtimeobject": (_WINRT,),
    **dict.fromkeys(
        ("mincore", "onecore", "onecoreuap", "windowsapp"),
        (*_ONECORE, *_ONECORE_TOO, *_ONECORE_DLLS),
    ),
    "vfw32": ("avicap32", "avifil32", "msvfw32"),
    "d3dcompiler": ("d3dcompiler_47",),
    "xaudio2": ("xaudio2_9",),
    "xinput": ("xinput1_4",),
}
# MinGW-w64 files these under other machines, among hundreds that are long gone.
_FROM_ELSEWHERE = """
    aclui clfsw32 faultrep httpapi iscsidsc magnification mprapi newdev rasapi32 rasdlg sfc sti
    vssapi wsdapi xinput9_1_0
"""
# Lists that 32-bit x86 shares give its functions the size of their arguments, as in Sleep@4.
_STDCALL = re.compile(rb"(?<![^\s=])(\w+)@\d+\b")


def usual_names(mingw: Mingw) -> list[str]:
    """The libraries that a sysroot keeps ready. The linker makes any other when it is named."""
    files = os.listdir(mingw.sources / "libc/mingw/lib-common")
    names = {file.partition(".def")[0] for file in files if not file.startswith("api-ms-")}
    own = {name for name in names if not name.endswith("-common")}
    return sorted(own | {*_UMBRELLAS, *_FROM_ELSEWHERE.split()})


def make_import_library(mingw: Mingw, name: str, folder: Path) -> Path | None:
    """Write libNAME.a into `folder`, unless Windows has no such DLL."""
    name = name.lower()
    lists = _export_lists(mingw, name)
    library = folder / f"lib{name}.a"
    if len(lists) == 1:
        _dlltool(mingw, lists[0], library)
    elif lists:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            parts = [Path(scratch, f"{index}.a") for index in range(len(lists))]
            for exports, part in zip(lists, parts, strict=True):
                _dlltool(mingw, exports, part)
            _zig(mingw, "ar", "qcsL", library, *parts)
    return library if lists else None


def _export_lists(mingw: Mingw, name: str) -> list[Path]:
    root = Path(mingw.sources, "libc/mingw")
    if name in _UMBRELLAS:
        patterns = (f"lib-common/{pattern}.def*" for pattern in _UMBRELLAS[name])
        return [path for pattern in patterns for path in sorted(root.glob(pattern))]
    own = "lib64" if mingw.target.name == "x64" else "libarm64"
    places = [root / folder / f"{name}.def" for folder in (own, "lib-common", "lib64", "libarm32")]
    places.insert(2, root / "lib-common" / f"{name}.def.in")
    return list(filter(os.path.isfile, places))[:1]


def _dlltool(mingw: Mingw, exports: Path, library: Path) -> None:
    if exports.suffix == ".in":
        settings = [f"--target={mingw.triple}", f"-DDEF_{mingw.target.name.upper()}"]
        settings.append(f"-I{mingw.sources / 'libc/mingw/def-include'}")
        text = _zig(mingw, "clang", "-E", "-P", "-w", "-xc", *settings, exports)
    else:
        text = exports.read_bytes()
    plain = library.with_suffix(".def")
    plain.write_bytes(_STDCALL.sub(rb"\1", text))
    _zig(mingw, "dlltool", "-m", mingw.target.dlltool_machine, "-d", plain, "-l", library)


def _zig(mingw: Mingw, *arguments: str | PurePath) -> bytes:
    return run(Command([mingw.zig, *arguments], env=build_environment()), capture=True).stdout
