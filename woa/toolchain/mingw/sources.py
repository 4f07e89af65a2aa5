"""Which source files make each part of the runtime, and with which of clang's options.

Paths are relative to zig's `lib`, so that no file of the runtime names this machine.
"""

from dataclasses import dataclass
from pathlib import Path

from woa.toolchain.mingw.compiler import Mingw
from woa.toolchain.mingw.layout import EMPTY_OBJECTS

_SUPPORT = Path(__file__).with_name("support")
_COMMON = ("-O2", "-DNDEBUG", "-w", "-mguard=cf", "-ffunction-sections", "-fdata-sections")
_C = (*_COMMON, "-std=gnu11", "-D__USE_MINGW_ANSI_STDIO=0")
_CRT = (
    *_C,
    *("-D__MSVCRT_VERSION__=0x700", "-D_WIN32_WINNT=0x0f00", "-D_CRTBLD", "-D_SYSCRT=1"),
    *("-DCRTDLL=1", "-DHAVE_CONFIG_H", "-Ilibc/mingw/include"),
)
_UNWIND = (*_COMMON, "-Ilibunwind/include", "-D_LIBUNWIND_HIDE_SYMBOLS", "-fvisibility=hidden")
_UNWIND_C = (*_UNWIND, "-D_LIBUNWIND_IS_NATIVE_ONLY", "-fexceptions")
_UNWIND_CXX = (*_UNWIND, "-D_LIBUNWIND_IS_NATIVE_ONLY", "-fno-exceptions", "-fno-rtti")
_CXX = (*_COMMON, "-std=c++23", "-D_LIBCPP_BUILDING_LIBRARY", "-Ilibcxx/src")
_LIBCXX = (
    *_CXX,
    *("-DLIBCXX_BUILDING_LIBCXXABI", "-DLIBC_NAMESPACE=__llvm_libc_common_utils", "-Ilibcxx/libc"),
)
_LIBCXXABI = (*_CXX, "-D_LIBCXXABI_BUILDING_LIBRARY", "-Ilibcxxabi/src")

# Start-up objects, files that others include, and what only 32-bit x86 needs.
_NOT_IN_CRT = {"crtexe", "crtdll", "dxerr", "ftw", "powf", "sinhf", "asinf", "atan2f"}
# This would hide misc/delayimp.c, which calls a program's delay-load hooks.
_NOT_IN_CRT |= {"dloadhelper"}
# On ARM64 long double is double, and the UCRT has these itself.
_ONLY_X64 = {"cbrtl", "erfl", "fmal", "llrintl", "llroundl", "nextafterl", "nexttoward"}
_ONLY_X64 |= {"nexttowardf", "tgammal", "wcstold"}
# On x64 the UCRT's _fpreset is not imported as a function, and this one resets the x87 too.
_ONLY_X64 |= {"CRT_fp10"}
# libc++abi has operator new, and compiler_rt the 128-bit multiplication.
_NOT_IN_LIBCXX = {"new", "int128_builtins"}
# MinGW runs thread-local destructors itself, and woa has its own exception storage.
_NOT_IN_LIBCXXABI = {"cxa_thread_atexit", "cxa_noexception", "cxa_exception_storage"}


@dataclass(frozen=True)
class Unit:
    """A file to compile."""

    path: str
    options: tuple[str, ...]


def startup_objects() -> dict[str, Unit]:
    program = "libc/mingw/crt/crtexe.c"
    return {
        "crt2.o": Unit(program, _CRT),
        "crt2u.o": Unit(program, (*_CRT, "-DUNICODE", "-D_UNICODE", "-DWPRFLAG=1")),
        "dllcrt2.o": Unit("libc/mingw/crt/crtdll.c", _CRT),
        **dict.fromkeys(EMPTY_OBJECTS, Unit(str(_SUPPORT / "empty.h"), ("-xc",))),
    }


def archives(mingw: Mingw) -> dict[str, list[Unit]]:
    """The members of each library, the slowest to compile first.

    lld knows most of these names, and keeps their symbols out of a DLL's exports.
    """
    root = Path(mingw.sources)

    def units(options: tuple[str, ...], *patterns: str, but: set[str] | None = None) -> list[Unit]:
        found = sorted(path for pattern in patterns for path in root.glob(pattern))
        kept = (path for path in found if path.stem not in (but or ()))
        return [Unit(path.relative_to(root).as_posix(), options) for path in kept]

    folders = ["ctype", "gdtoa", "intrincs", "libsrc/**", "math", "misc", "stdio", "string"]
    if mingw.target.name == "x64":
        folders, absent = [*folders, "complex", "math/x86"], _NOT_IN_CRT
    else:
        folders, absent = [*folders, "math/arm-common"], _NOT_IN_CRT | _ONLY_X64
    extras = [f"libc/mingw/{folder}/*.[cS]" for folder in folders]
    if mingw.target.name != "x64":
        extras.append("libc/mingw/complex/_cabs.c")
    libcxx = [f"libcxx/src/{at}*.cpp" for at in ("", "filesystem/", "ryu/", "support/win32/")]
    support = (*_C, "-fvisibility=hidden", "-fno-builtin")
    return {
        "libc++.a": units(_LIBCXX, *libcxx, but=_NOT_IN_LIBCXX),
        "libc++abi.a": [
            *units(_LIBCXXABI, "libcxxabi/src/*.cpp", but=_NOT_IN_LIBCXXABI),
            Unit(str(_SUPPORT / "exception_storage.cpp"), _LIBCXXABI),
        ],
        "libunwind.a": [
            *units(_UNWIND_CXX, "libunwind/src/libunwind.cpp", "libunwind/src/Unwind-seh.cpp"),
            *units(_UNWIND_C, "libunwind/src/*.[cS]"),
        ],
        "libmingwex.a": [
            *units(_CRT, *extras, but=absent),
            *units((*_C, "-DIN_WINPTHREAD"), "libc/mingw/winpthreads/*.c"),
        ],
        "libmingw32.a": units(_CRT, "libc/mingw/crt/*.c", "libc/mingw/cfguard/*.c", but=absent),
        "libwoa.a": [Unit(str(path), support) for path in sorted(_SUPPORT.glob("*.[cS]"))],
    }
