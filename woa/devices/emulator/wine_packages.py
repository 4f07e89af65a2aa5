"""Makes a tree in which Debian's ARM64 Wine runs on x64, with no root and no binfmt entry."""

import shutil
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from woa.devices.emulator import wine_data
from woa.devices.emulator.debian import Apt
from woa.errors import UsageError, WoaError
from woa.system.files import remove, staged, write_file
from woa.system.process import Command, run
from woa.system.progress import Reporter
from woa.system.threads import in_parallel

_BYTES_NEEDED = 2_000_000_000
_LOADER = "ld-linux-aarch64.so.1"
# Wine starts its own programs, and the kernel cannot run them, so a script stands in for each.
# QEMU's default CPU has pointer authentication, which is very slow to emulate.
_STAND_IN = f"""\
#!/bin/sh
here=${{0%/*}}
libraries=$here/../aarch64-linux-gnu
exec "$here/qemu-aarch64" -cpu cortex-a76 "$here/{_LOADER}" \\
    --library-path "$libraries:$libraries/wine/aarch64-unix" --argv0 "$0" "$here/REAL" "$@"
"""
_STAND_INS = {"wine64": "wine64", "wineserver64": "wineserver64", "wineserver": "wineserver64"}


def install(root: Path, environ: Mapping[str, str], reporter: Reporter) -> None:
    """Download and unpack the emulator.

    `root` appears once it is whole. An interrupted run keeps what it has downloaded.
    """
    downloads = root.with_name("downloads")
    apt = Apt(downloads, environ, reporter)
    _check_place(root.parent)
    reporter.note(f"Installing the emulator, ARM64 Wine on QEMU, in {root.parent}")
    apt.update()
    packages = apt.download_with_dependencies("wine64")
    # One program is taken from the first of these, and one locale from the second.
    extras = [apt.download_for_host(package) for package in ("qemu-user", "libc-bin")]
    with staged(root) as tree:
        _lay_out(tree, packages, extras, environ, reporter)
    remove(downloads)


def _lay_out(
    tree: Path,
    packages: Iterable[Path],
    extras: Iterable[Path],
    environ: Mapping[str, str],
    reporter: Reporter,
) -> None:
    extra = tree / "extra"
    _unpack(dict.fromkeys(extras, extra) | dict.fromkeys(packages, tree), environ, reporter)
    programs = tree / "usr/lib/wine"
    (extra / "usr/bin/qemu-aarch64").rename(programs / "qemu-aarch64")
    shutil.copytree(extra / "usr/lib/locale/C.utf8", tree / wine_data.LOCALE)
    remove(extra)
    # Wine looks for its files beside the program that QEMU started.
    shutil.copy(tree / "usr/lib/aarch64-linux-gnu" / _LOADER, programs)
    for real in set(_STAND_INS.values()):
        (programs / real).rename(programs / f"{real}.arm64")
    for name, real in _STAND_INS.items():
        write_file(programs / name, _STAND_IN.replace("REAL", f"{real}.arm64"), executable=True)
    wine_data.install(tree)


def _check_place(folder: Path) -> None:
    if set(":;") & set(str(folder)):
        raise UsageError(
            "emulator-unavailable",
            f"the emulator cannot load libraries from a path with : or ; in it: {folder}",
            "Set WOA_HOME to another folder.",
        )
    if (free := shutil.disk_usage(folder).free) < _BYTES_NEEDED:
        raise WoaError(
            "disk-space",
            f"the emulator needs {_BYTES_NEEDED / 1e9:g} GB, and {folder} has {free / 1e9:.1f} GB",
            "Free some space, or set WOA_HOME to a folder on another disk.",
        )


def _unpack(places: dict[Path, Path], environ: Mapping[str, str], reporter: Reporter) -> None:
    def unpack(package: Path) -> None:
        places[package].mkdir(parents=True, exist_ok=True)
        run(Command(["dpkg-deb", "-x", package, places[package]], env=environ))

    with reporter.task("Unpacking", len(places)) as task:
        in_parallel([partial(unpack, package) for package in places], 2, task)
