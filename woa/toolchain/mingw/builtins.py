"""libgcc.a: the compiler's helper functions and the pieces of libc that zig has written in Zig."""

import struct
from pathlib import Path

from woa.system.process import Argv, Command, run
from woa.toolchain.mingw.compiler import Mingw, build_environment

PARTS = {"compiler_rt": (), "c": ("-lc",)}
_BETTER = ("libucrt.a", "libmingwex.a", "libwoa.a")
_SYMBOL = struct.Struct("<8s8xBB")  # its name, its storage class, and how many records follow
_WEAK_EXTERNAL = 105


def compile_part(mingw: Mingw, part: str, scratch: Path) -> None:
    options = ["-target", f"{mingw.target.cpu}-windows-gnu", "-OReleaseFast", "-fstrip"]
    options += ["-fno-builtin", "-ffunction-sections", "-fdata-sections", *PARTS[part]]
    output = f"-femit-bin={scratch / part}.obj"
    cache = dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), str(scratch / "cache"))
    argv: Argv = [mingw.zig, "build-obj", *options, output, f"lib/{part}.zig"]
    run(Command(argv, mingw.zig.parent, build_environment() | cache))


def yield_to_others(mingw: Mingw, scratch: Path) -> list[str]:
    """Hide what the other libraries define too, and return the objects' names.

    Each part is one object. A program that needs one helper would otherwise get zig's memcpy and
    sin with it, which are slower than Windows' own and set no errno.
    """
    taken = {name for file in _BETTER for name in archive_symbols(Path(mingw.libraries, file))}
    for part in PARTS:
        path = scratch / f"{part}.obj"
        path.write_bytes(_rename(path.read_bytes(), taken, part[:2]))
    return [f"{part}.obj" for part in PARTS]


def archive_symbols(archive: Path) -> list[bytes]:
    """The names in a library's index."""
    with archive.open("rb") as file:
        size = int(file.read(68)[56:66])
        index = file.read(size)
    count = int.from_bytes(index[:4], "big")
    return index[4 + 4 * count :].split(b"\0")[:count]


def _rename(coff: bytes, names: set[bytes], prefix: str) -> bytes:
    start, count = struct.unpack_from("<II", coff, 8)
    strings = start + count * _SYMBOL.size
    renamed = bytearray(coff)
    at = start
    while at < strings:
        name, storage, extra = _SYMBOL.unpack_from(coff, at)
        if not name[0]:
            offset = strings + int.from_bytes(name[4:], "little")
            name = coff[offset : coff.index(0, offset)]
        if storage == _WEAK_EXTERNAL and name.rstrip(b"\0") in names:
            struct.pack_into("8s", renamed, at, f"${prefix}{(at - start) // _SYMBOL.size}".encode())
        at += (1 + extra) * _SYMBOL.size
    return bytes(renamed)
