"""The embedded flavour: the clang, lld and MinGW-w64 inside zig.

Nothing that a user types reaches `zig cc`. That driver changes what flags mean (-O2 defines NDEBUG,
-O0 traps undefined behaviour) and compiles its runtime again for each new mix of them. The wrappers
call zig's plain clang, and link against one runtime that is built once.
"""

from dataclasses import dataclass
from pathlib import PurePath

from woa.toolchain.targets import Target
from woa.toolchain.wrappers import Wrapper, own_tool, quietly

# zig has no __config_site; these are the settings with which it compiles libc++.
_LIBCXX_SETTINGS = (
    "-D_LIBCPP_ABI_NAMESPACE=__1",
    "-D_LIBCPP_ABI_VERSION=1",
    "-D_LIBCPP_DISABLE_VISIBILITY_ANNOTATIONS",
    "-D_LIBCPP_HARDENING_MODE_DEFAULT=_LIBCPP_HARDENING_MODE_NONE",
    "-D_LIBCPP_HAS_NO_VENDOR_AVAILABILITY_ANNOTATIONS",
    "-D_LIBCPP_PSTL_CPU_BACKEND_SERIAL",
    "-D_LIBCXXABI_DISABLE_VISIBILITY_ANNOTATIONS",
)


@dataclass(frozen=True)
class Mingw:
    target: Target
    zig: PurePath
    sysroot: PurePath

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
    def include_folders(self) -> tuple[PurePath, ...]:
        return (self.sources,)

    def compiler(self, linker: PurePath, *, cxx: bool = False) -> list[str | PurePath]:
        settings = quietly(
            "--no-default-config",
            f"--target={self.target.cpu}-w64-windows-gnu",
            f"--sysroot={self.sysroot}",
            f"-resource-dir={self.sources}",
            "-nostdlibinc",
            f"-stdlib++-isystem{self.sources / 'libcxx/include'}",
            f"-stdlib++-isystem{self.sources / 'libcxxabi/include'}",
            f"-idirafter{self.windows_headers}",
            *_LIBCXX_SETTINGS,
            "-stdlib=libc++",
            "-fuse-ld=lld",
            f"--ld-path={linker}",
        )
        return [self.zig, "clang", *(["--driver-mode=g++"] if cxx else []), *settings]

    def wrappers(self, folder: PurePath, python: PurePath) -> dict[str, Wrapper]:
        linker = folder / f"ld{self.zig.suffix}"
        identity = (self.target.name, self.zig, self.sysroot)
        return {
            "cc": Wrapper(self.compiler(linker)),
            "c++": Wrapper(self.compiler(linker, cxx=True)),
            "ld": own_tool(python, "ld", *identity),
            "ar": Wrapper([self.zig, "ar"]),
            "ranlib": Wrapper([self.zig, "ranlib"]),
            "dlltool": Wrapper([self.zig, "dlltool", "-m", self.target.dlltool_machine]),
            "rc": Wrapper([self.resinator, self.sources, "/:auto-includes", "gnu"]),
            "windres": own_tool(python, "windres", *identity),
        }
