"""Puts woa's own headers, and the map of all headers, in a sysroot."""

import os
from pathlib import Path

from woa.system.files import walk, write_file
from woa.toolchain.mingw.compiler import Mingw
from woa.toolchain.mingw.letter_case import forwarding_header, header_map

_OWN = Path(__file__).with_name("include")


def install_headers(mingw: Mingw) -> None:
    own = os.listdir(_OWN)
    for name in own:
        write_file(Path(mingw.own_headers, name), (_OWN / name).read_bytes())
    write_file(Path(mingw.own_cxx_headers, "fstream"), _fstream(mingw))
    # A header that several folders have must be read from the first of them, in any spelling.
    windows, forwarders = Path(mingw.windows_headers), Path(mingw.own_headers, "any-case")
    earlier = {
        name for at in ("include", "libcxx/include") for name in os.listdir(mingw.sources / at)
    }
    layered = sorted(earlier.intersection(os.listdir(windows)).union(own))
    for name in layered:
        write_file(forwarders / name, forwarding_header(name))
    target = Path(mingw.header_map)
    # A home that has moved has a map of its old place.
    if target.is_file() and bytes(forwarders) + b"/\0" in target.read_bytes():
        return
    headers = {path.relative_to(windows).as_posix(): str(windows) for path in walk(windows)}
    write_file(target, header_map(headers | dict.fromkeys(layered, str(forwarders))))


def _fstream(mingw: Mingw) -> bytes:
    """libc++'s <fstream>, whose streams also take a wstring as a name, as Microsoft's do."""
    text = Path(mingw.sources, "libcxx/include/fstream").read_bytes()
    is_path = b"is_same_v<_Tp, filesystem::path>"
    return text.replace(is_path, is_path + b" || is_same_v<_Tp, wstring>")
