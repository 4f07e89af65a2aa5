"""Puts woa's own headers, and the map of all headers, in a sysroot."""

from pathlib import Path

from woa.system.files import walk, write_file
from woa.toolchain.mingw.compiler import Mingw
from woa.toolchain.mingw.letter_case import header_map

_OWN = Path(__file__).with_name("include")


def install_headers(mingw: Mingw) -> None:
    if mingw.is_zig13:
        return
    for header in _OWN.iterdir():
        write_file(Path(mingw.own_headers, header.name), header.read_bytes())
    target = Path(mingw.header_map)
    # A home that has moved has a map of its old place.
    if target.is_file() and bytes(Path(mingw.windows_headers)) + b"/\0" in target.read_bytes():
        return
    folders = map(Path, (mingw.windows_headers, mingw.own_headers))
    headers = {path.relative_to(at).as_posix(): str(at) for at in folders for path in walk(at)}
    write_file(target, header_map(headers))
