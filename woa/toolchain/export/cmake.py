"""The files that hand the toolchain to CMake, Meson and Bazel.

`runner` is a program that runs an ARM64 program, where there is a device to run it on.
"""

from collections.abc import Sequence
from pathlib import PurePath

from woa.formats.bazelrc import rc_lines
from woa.system.resources import TOOLCHAINS
from woa.toolchain.export.bazel import (
    bazel_flags,
    repository_files,
    stub_rule_files,
    stub_rule_flags,
)
from woa.toolchain.toolchain import Toolchain

HEADER = "# Written by 'woa toolchain export'. It names paths of this machine.\n"
BAZEL_VERSIONS = (4, 7)

_CMAKE_TOOLS = {
    "mingw": {
        "C_COMPILER": "cc",
        "CXX_COMPILER": "c++",
        "RC_COMPILER": "windres",
        "AR": "ar",
        "RANLIB": "ranlib",
        "DLLTOOL": "dlltool",
        # CMake archives with these four when it optimises at link time.
        **{f"{language}_COMPILER_AR": "ar" for language in ("C", "CXX")},
        **{f"{language}_COMPILER_RANLIB": "ranlib" for language in ("C", "CXX")},
    },
    "clang-cl": {
        "C_COMPILER": "clang-cl",
        "CXX_COMPILER": "clang-cl",
        "RC_COMPILER": "llvm-rc",
        "AR": "llvm-lib",
        "LINKER": "lld-link",
    },
}
_CMAKE_SEARCH = """
# This machine's headers and libraries are of no use. Name the target's in CMAKE_PREFIX_PATH.
list(APPEND CMAKE_FIND_ROOT_PATH "${CMAKE_CURRENT_LIST_DIR}" ${CMAKE_PREFIX_PATH})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
if(NOT DEFINED ENV{PKG_CONFIG_LIBDIR})
  set(ENV{PKG_CONFIG_LIBDIR} "${CMAKE_CURRENT_LIST_DIR}")
endif()
"""
_CMAKE_TESTS = """
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES
  "${CMAKE_CURRENT_LIST_DIR}/woa-ctest.cmake")
"""
_CMAKE_MSVC = """
# xwin leaves out the debug runtime, and LLVM often comes without a working manifest tool.
set(CMAKE_TRY_COMPILE_CONFIGURATION Release)
set(CMAKE_EXE_LINKER_FLAGS_INIT /MANIFEST:NO)
set(CMAKE_MODULE_LINKER_FLAGS_INIT /MANIFEST:NO)
set(CMAKE_SHARED_LINKER_FLAGS_INIT /MANIFEST:NO)
"""
_MESON_TOOLS = {
    "mingw": {"c": "cc", "cpp": "c++", "ar": "ar", "windres": "windres", "dlltool": "dlltool"},
    "clang-cl": {
        "c": "clang-cl",
        "cpp": "clang-cl",
        "c_ld": "lld-link",
        "cpp_ld": "lld-link",
        "ar": "llvm-lib",
        "windres": "llvm-rc",
    },
}


def cmake_files(toolchain: Toolchain, runner: PurePath | None) -> dict[str, str]:
    tools = _CMAKE_TOOLS[toolchain.flavour]
    lines = [
        "set(CMAKE_SYSTEM_NAME Windows)",
        "set(CMAKE_SYSTEM_VERSION 10.0)",
        f"set(CMAKE_SYSTEM_PROCESSOR {toolchain.target.cmake_processor})",
        "",
        *(_cmake_path(variable, toolchain.tool(name)) for variable, name in tools.items()),
        *([_cmake_path("CROSSCOMPILING_EMULATOR", runner)] if runner else []),
        "",
    ]
    text = HEADER + "\n".join(lines) + _CMAKE_SEARCH
    text += _CMAKE_MSVC if toolchain.flavour == "clang-cl" else ""
    if not runner:
        return {"toolchain.cmake": text}
    hook = (TOOLCHAINS / "cmake/ctest.cmake").read_text("utf-8")
    return {
        "toolchain.cmake": text + _CMAKE_TESTS,
        "woa-ctest.cmake": HEADER + hook.replace("@RUNNER@", _cmake_text(runner)),
    }


def meson_cross_file(toolchain: Toolchain, runner: PurePath | None) -> str:
    programs = {key: toolchain.tool(name) for key, name in _MESON_TOOLS[toolchain.flavour].items()}
    programs |= {"exe_wrapper": runner} if runner else {}
    lines = [
        "[binaries]",
        *(f"{key} = {_meson_string(path)}" for key, path in programs.items()),
        "",
        "[host_machine]",
        "system = 'windows'",
        f"cpu_family = '{toolchain.target.cpu}'",
        f"cpu = '{toolchain.target.cpu}'",
        "endian = 'little'",
        "",
        "[properties]",
        "needs_exe_wrapper = true",
        "",
    ]
    return HEADER + "\n".join(lines)


def bazel_repository(
    toolchain: Toolchain, folder: PurePath, test_flags: Sequence[str]
) -> dict[str, str]:
    """The repository for `folder`, with a bazelrc for each generation of Bazel."""
    files = repository_files(toolchain) | {
        f"bazel{version}.bazelrc": rc_lines("build", bazel_flags(toolchain, folder, version))
        + rc_lines("test", test_flags)
        + rc_lines("build:woa-offline", stub_rule_flags(folder / "stub-rules", version))
        for version in BAZEL_VERSIONS
    }
    files |= {f"stub-rules/{name}": text for name, text in stub_rule_files().items()}
    return {name: HEADER + text for name, text in files.items()}


def _cmake_path(variable: str, path: PurePath) -> str:
    return f'set(CMAKE_{variable} "{_cmake_text(path)}" CACHE FILEPATH "")'


def _cmake_text(path: PurePath) -> str:
    return "".join(f"\\{letter}" if letter in '\\"$;' else letter for letter in path.as_posix())


def _meson_string(path: PurePath) -> str:
    # A cross file has no escapes.
    quote = "'''" if "'" in path.as_posix() else "'"
    return f"{quote}{path.as_posix()}{quote}"
