"""The embedded flavour: the clang, lld and MinGW-w64 inside zig.

Nothing that a user types reaches `zig cc`. That driver changes what flags mean (-O2 defines NDEBUG,
-O0 traps undefined behaviour) and compiles its runtime again for each new mix of them. The wrappers
call zig's plain clang, and link against one runtime that is built once.
"""

import hashlib
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePath

from woa.errors import UsageError
from woa.toolchain.targets import Target
from woa.toolchain.wrappers import Wrapper, own_tool, quietly

_ZIG_SERIES = "0.17"
# Beside zig, these files of woa's decide what a sysroot holds.
_SYSROOT_INPUTS = """
    include/*.h support/*.[chS] support/*.cpp builtins.py compiler.py headers.py
    import_libraries.py letter_case.py resinator.py runtime.py sources.py
"""
# zig's libc++ has no __config_site, so these stand for it.
_LIBCXX_SETTINGS = (
    "-D_LIBCPP_ABI_NAMESPACE=__1",
    "-D_LIBCPP_ABI_VERSION=1",
    "-D_LIBCPP_DISABLE_VISIBILITY_ANNOTATIONS",
    "-D_LIBCPP_HARDENING_MODE_DEFAULT=_LIBCPP_HARDENING_MODE_NONE",
    "-D_LIBCXXABI_DISABLE_VISIBILITY_ANNOTATIONS",
    "-D_LIBCPP_ASSERTION_SEMANTIC_DEFAULT=_LIBCPP_ASSERTION_SEMANTIC_HARDENING_DEPENDENT",
    "-D_LIBCPP_PSTL_BACKEND_STD_THREAD",
    *(f"-D_LIBCPP_HAS_{part}=1" for part in ("FILESYSTEM", "LOCALIZATION", "MONOTONIC_CLOCK")),
    *(f"-D_LIBCPP_HAS_{part}=1" for part in ("RANDOM_DEVICE", "TERMINAL", "THREADS", "UNICODE")),
    "-D_LIBCPP_HAS_WIDE_CHARACTERS=1",
    "-D_LIBCPP_HAS_MUSL_LIBC=0",
    "-D_LIBCPP_HAS_VENDOR_AVAILABILITY_ANNOTATIONS=0",
)


def sysroot_name(target: str, zig_version: str, *, live: bool) -> str:
    """A name that changes with the contents. A plan for another machine has a stand-in digest."""
    series = ".".join(zig_version.split(".")[:2])
    if series != _ZIG_SERIES:
        raise UsageError(
            "bad-pin",
            f"woa cannot build a runtime from zig {zig_version}",
            f"Take zig out of your pins, or pin a release of {_ZIG_SERIES}.",
        )
    return f"sysroot.{_inputs_digest() if live else '0' * 8}-{target}-{zig_version}"


@cache
def _inputs_digest() -> str:
    folder, digest = Path(__file__).parent, hashlib.sha256()
    paths = (path for pattern in _SYSROOT_INPUTS.split() for path in folder.glob(pattern))
    for name in sorted(path.relative_to(folder).as_posix() for path in paths):
        # Read as text, so that a checkout with CRLF gives the same name.
        digest.update(f"{name}\0{(folder / name).read_text('utf-8')}\0".encode())
    return digest.hexdigest()[:8]


def build_environment() -> dict[str, str]:
    """The user's CPATH or ZIG_LIB_DIR must not shape a runtime that every later build shares."""
    kept = ("PATH", "HOME", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR")
    return {name: os.environ[name] for name in kept if name in os.environ}


@dataclass(frozen=True)
class Mingw:
    target: Target
    zig: PurePath
    sysroot: PurePath

    @property
    def triple(self) -> str:
        return f"{self.target.cpu}-w64-windows-gnu"

    @property
    def sources(self) -> PurePath:
        return self.zig.parent / "lib"

    @property
    def libraries(self) -> PurePath:
        return self.sysroot / "lib"

    @property
    def resinator(self) -> PurePath:
        return self.sysroot / f"resinator{self.zig.suffix}"

    @property
    def windows_headers(self) -> PurePath:
        return self.sources / "libc/include/any-windows-any"

    @property
    def own_headers(self) -> PurePath:
        return self.sysroot / "include"

    @property
    def own_cxx_headers(self) -> PurePath:
        return self.own_headers / "c++"

    @property
    def header_map(self) -> PurePath:
        """It holds this machine's paths, and a sysroot can serve several hosts."""
        return self.sysroot / f"{self.zig.parent.name}.hmap"

    @property
    def include_folders(self) -> tuple[PurePath, ...]:
        return (self.sources, self.own_headers)

    def preprocessor(self) -> list[str]:
        """clang's options for the target and its headers."""
        headers = [self.own_headers, self.windows_headers, self.header_map]
        return [
            "--no-default-config",
            f"--target={self.triple}",
            f"--sysroot={self.sysroot}",
            f"-resource-dir={self.sources}",
            "-nostdlibinc",
            f"-stdlib++-isystem{self.own_cxx_headers}",
            f"-stdlib++-isystem{self.sources / 'libcxx/include'}",
            f"-stdlib++-isystem{self.sources / 'libcxxabi/include'}",
            *(f"-idirafter{at}" for at in headers),
            *_LIBCXX_SETTINGS,
            "-stdlib=libc++",
        ]

    def wrappers(self, folder: PurePath, python: PurePath) -> dict[str, Wrapper]:
        identity = (self.target.name, self.zig, self.sysroot)
        linker = ["-fuse-ld=lld", f"--ld-path={folder / f'ld{self.zig.suffix}'}"]
        # By -B, -print-prog-name finds the other wrappers and not the host's tools.
        settings = quietly(*self.preprocessor(), *linker, f"-B{folder}")
        return {
            "cc": own_tool(python, "cc", *identity, *settings),
            "c++": own_tool(python, "cc", *identity, "--driver-mode=g++", *settings),
            "ld": own_tool(python, "ld", *identity),
            "ar": own_tool(python, "ar", *identity),
            "ranlib": Wrapper([self.zig, "ranlib"]),
            "dlltool": Wrapper([self.zig, "dlltool", "-m", self.target.dlltool_machine]),
            "rc": own_tool(python, "rc", *identity),
            "windres": own_tool(python, "windres", *identity),
        }
