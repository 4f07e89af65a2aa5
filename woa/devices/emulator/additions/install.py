"""Compiles the additions, and puts them into Wine. That mends an older emulator too."""

import hashlib
from dataclasses import replace
from pathlib import Path

from woa.system.files import copy_file, staged, write_file
from woa.system.home import Home
from woa.system.host import this_host
from woa.system.progress import Reporter

_HERE = Path(__file__).parent
_SOURCES = b"".join(file.read_bytes() for file in sorted(_HERE.glob("*.c")))
_VERSION = hashlib.sha256(_SOURCES).hexdigest()[:8]
_PROCESSORS = f"woa-processors-{_VERSION}.exe"
_COMPLEX, _THREADS = "woacomplex.dll", "vcruntime140_threads.dll"
_SYSTEM = "drive_c/windows/system32"
_UCRT = "usr/lib/aarch64-linux-gnu/wine/aarch64-windows/ucrtbase.dll"
_REAL_MATHS = "asinh atan2 cos cosh exp _hypot log log1p sin sinh sqrt tan"

BOOT_PROGRAM = rf"C:\windows\system32\{_PROCESSORS}"


def are_installed(prefix: Path) -> bool:
    return (prefix / _SYSTEM / _PROCESSORS).is_file()


def install(root: Path, prefix: Path, home: Home, reporter: Reporter, offline: bool) -> None:
    """Programs that are running keep the files that they have."""
    from woa.devices.emulator.additions.forwarding import forwarded
    from woa.formats.pe import exports_of

    built = root / "usr/lib/woa" / _VERSION
    if not built.is_dir():
        _compile(built, home, reporter, offline)
    for name in (_COMPLEX, _THREADS):
        copy_file(built / name, prefix / _SYSTEM / name)
    debians = built.with_name("ucrtbase.dll")
    if not debians.is_file():
        copy_file(root / _UCRT, debians)
    names = {export.name for export in exports_of(built / _COMPLEX)}
    ucrt = forwarded(debians.read_bytes(), names, Path(_COMPLEX).stem)
    write_file(root / _UCRT, ucrt)
    write_file(prefix / _SYSTEM / debians.name, ucrt)
    # Last, as it marks the work as done.
    copy_file(built / _PROCESSORS, prefix / _SYSTEM / _PROCESSORS)


def _compile(built: Path, home: Home, reporter: Reporter, offline: bool) -> None:
    from woa.devices.compiling import zig_compiler

    maths = {"ucrtbase.dll": _REAL_MATHS.split()}
    registry = {
        "advapi32.dll": ["RegEnumKeyA", "RegOpenKeyA", "RegQueryValueExA", "RegSetValueExA"]
    }
    parts = {
        _COMPLEX: ("complex.c", ["-dll", "-noentry"], maths),
        _THREADS: ("threads.c", ["-dll", "-entry:entry"], {}),
        _PROCESSORS: ("processors.c", ["-entry:entry", "-subsystem:console"], registry),
    }
    host = replace(this_host(), home=home)
    with staged(built) as folder, zig_compiler(built.parent, host, reporter, offline) as compiler:
        for name, (source, options, imports) in parts.items():
            binary = compiler.windows_binary(name, "arm64", _HERE / source, options, imports)
            copy_file(binary, folder / name)
