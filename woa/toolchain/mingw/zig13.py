"""Builds the runtime of zig 0.13, for users who pin it and for the toolchains exported with it.

zig is asked to link an empty program, and the files that it names to its linker are copied out of
its cache.
"""

import os
import re
from collections.abc import Mapping
from pathlib import Path, PurePath

from woa.errors import CommandError, WoaError
from woa.system.files import write_file
from woa.system.process import Command, run
from woa.system.progress import Task
from woa.toolchain.mingw.compiler import Mingw, build_environment
from woa.toolchain.mingw.import_libraries import make_import_library
from woa.toolchain.mingw.layout import CXX_LIBRARIES, STARTUP_OBJECTS

_CACHED_FILE = re.compile(r"\bo[/\\]([0-9a-f]{32})[/\\]([\w+.-]+\.(?:obj|lib))\b")
_COMPILED_FILE = re.compile(r" clang .*?([\w+.-]+\.(?:c|cpp|S)) ")
_EXPORT_DIRECTIVE = re.compile(rb"-export:\w+(?:,data)?")
# CMake links these into everything. The linker makes the others as they are asked for.
_COMMON_DLLS = ("comdlg32", "gdi32", "ole32", "oleaut32", "winspool", "ws2_32")
_LINKED_DLLS = ("advapi32", "kernel32", "ntdll", "shell32", "user32")
_PROGRAM = "int main(void) { return 0; }\nint wmain(void) { return 0; }\n"

C_FILES = (
    *STARTUP_OBJECTS,
    *(f"lib{name}.a" for name in (*_LINKED_DLLS, *_COMMON_DLLS, "ucrt", "gcc", "mingw32")),
)
CXX_FILES = ("libunwind.a", *CXX_LIBRARIES)


def build_files(mingw: Mingw, names: list[str], scratch: Path, task: Task) -> None:
    setting = os.environ.get("ZIG_GLOBAL_CACHE_DIR", "").strip().strip('"')
    cache = Path(setting or mingw.sysroot.with_name("zig-cache")).absolute()
    build = _RuntimeBuild(mingw, cache, scratch, task)
    if set(names).intersection(C_FILES):
        build.c_runtime()
    if set(names).intersection(CXX_FILES):
        build.cxx_runtime()


class _RuntimeBuild:
    def __init__(self, mingw: Mingw, cache: Path, scratch: Path, task: Task) -> None:
        self._mingw = mingw
        self._cache = cache
        self._scratch = scratch
        self._task = task
        self._compiled = 0
        self._linked: dict[str, Path] = {}

    def c_runtime(self) -> None:
        self._link("cc", "-shared")
        self._keep("dllcrt2.obj", "dllcrt2.o")
        self._link("cc", "-municode")
        self._keep("crt2.obj", "crt2u.o")
        self._link("cc")
        self._keep("crt2.obj", "crt2.o")
        for name in _LINKED_DLLS:
            self._keep(f"{name}.lib", f"lib{name}.a")
        for name in _COMMON_DLLS:
            if library := make_import_library(self._mingw, name, self._scratch):
                write_file(Path(self._mingw.libraries, library.name), library.read_bytes())
        ucrt = [path for name, path in self._linked.items() if name.startswith("api-ms-win-crt")]
        merged = self._scratch / "libucrt.a"
        self._zig("ar", "qcsL", merged, *ucrt)
        write_file(Path(self._mingw.libraries, merged.name), merged.read_bytes())
        # lld knows the runtime by these names, and keeps its symbols out of a DLL's exports.
        self._keep("compiler_rt.lib", "libgcc.a")
        self._keep("mingw32.lib", "libmingw32.a")

    def cxx_runtime(self) -> None:
        self._link("c++")
        for name in ("unwind", "c++abi", "c++"):
            self._keep(f"{name}.lib", f"lib{name}.a")

    def _link(self, driver: str, *options: str) -> None:
        source = self._scratch / "empty.c"
        source.write_text(_PROGRAM)
        fixed = [f"--target={self._mingw.target.cpu}-windows-gnu", "-O2", "-s", "-fno-lto"]
        self._zig(driver, *fixed, *options, source, "-o", source.with_suffix(".exe"))

    def _zig(self, *arguments: str | PurePath) -> None:
        # In its own folder zig uses relative paths, so one cache can serve several homes.
        zig = self._mingw.zig
        command = Command([zig, *arguments], zig.parent, self._environment())
        try:
            run(command, on_line=self._follow, log=Path(self._mingw.sysroot, "build.log"))
        except CommandError as error:
            # The commands that zig echoes for the sake of progress would bury its error.
            lines = error.output.splitlines()
            error.output = "\n".join(line for line in lines if not _COMPILED_FILE.search(line))
            raise

    def _environment(self) -> Mapping[str, str]:
        return build_environment() | {
            "ZIG_GLOBAL_CACHE_DIR": str(self._cache),
            "ZIG_LOCAL_CACHE_DIR": str(self._cache),
            "ZIG_VERBOSE_CC": "1",
            "ZIG_VERBOSE_LINK": "1",
        }

    def _follow(self, line: str) -> None:
        if line.startswith("lld-link "):
            found = _CACHED_FILE.findall(line)
            self._linked = {name: self._cache / "o" / digest / name for digest, name in found}
        elif source := _COMPILED_FILE.search(line):
            self._compiled += 1
            self._task.update(detail=f"{self._compiled} files, now {source[1]}")

    def _keep(self, built: str, name: str) -> None:
        if built not in self._linked:
            raise WoaError(
                "output-missing",
                f"{self._mingw.zig} did not build {built}",
                "Use the zig that woa pins: other versions arrange their runtime differently.",
            )
        data = self._linked[built].read_bytes()
        # zig marks libunwind's functions for export. Any export stops lld from exporting all of a
        # DLL's symbols, which MinGW projects count on.
        data = _EXPORT_DIRECTIVE.sub(lambda directive: b" " * len(directive[0]), data)
        write_file(Path(self._mingw.libraries, name), data)
