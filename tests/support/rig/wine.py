"""Debian 13's x64 Wine 10, with junctions, in a folder of its own."""

import os
import shutil
from pathlib import Path

from tests.support.cache import cached, call
from tests.support.rig.parts import HERE, cached_part, link_tree
from woa.devices.emulator.debian import Apt
from woa.system.files import remove, write_file
from woa.system.progress import SILENT

# Console programs need no more. The host's own libraries are too old for this Wine.
_PACKAGES = ("wine64", "libwine", "libc6", "libgcc-s1", "liblzma5", "libunwind8")
_LIBRARIES = "usr/lib/x86_64-linux-gnu"
_MINGW_ZLIB = Path("/usr/x86_64-w64-mingw32/lib/zlib1.dll")
_LOADER = "ld-linux-x86-64.so.2"
_STARTER = """\
#!/bin/sh
here=${{0%/*}}
libraries=$here/../x86_64-linux-gnu
exec "$here/{loader}" --library-path "$libraries:$libraries/wine/x86_64-unix" {options} \\
    --argv0 "$0" "$here/{program}" "$@"
"""


def wine_programs():
    """The folder that holds `wine64` and `wineserver`."""
    return cached_part("wine", _install, "wine.py", "shim") / "usr/lib/wine"


def _install(root):
    link_tree(cached("wine-10-x64", _unpack), root)
    programs = root / "usr/lib/wine"
    # Wine looks for its files beside the loader that started it, and else on the host.
    shutil.copy(root / _LIBRARIES / _LOADER, programs)
    (root / "usr/share/wine/wine").symlink_to(".")
    _add_zlib(root)

    options = ["-shared", "-fPIC", "-O2", "-Wall", "-Werror", "-D_GNU_SOURCE"]
    call("gcc", *options, *(HERE / "shim").glob("*.c"), "-o", programs / "shim.so")
    for name in ("wine64", "wineserver64"):
        (programs / name).rename(programs / f"{name}.real")
    _write_starter(programs / "wine64", "wine64.real", '--preload "$here/shim.so"')
    _write_starter(programs / "wineserver", "wineserver64.real", "")


def _unpack(root):
    apt = Apt(root / "apt", os.environ, SILENT)
    apt.update()
    for package in _PACKAGES:
        call("dpkg-deb", "-x", apt.download_for_host(package), root)
    remove(root / "apt")


def _add_zlib(root):
    """As libwine's postinst does: MinGW's DLL, with the mark of one of Wine's own."""
    dll = bytearray(_MINGW_ZLIB.read_bytes())
    dll[64:96] = b"Wine builtin DLL".ljust(32, b"\0")
    (root / _LIBRARIES / "wine/x86_64-windows/zlib1.dll").write_bytes(dll)


def _write_starter(path, program, options):
    text = _STARTER.format(loader=_LOADER, options=options, program=program)
    write_file(path, text, executable=True)
