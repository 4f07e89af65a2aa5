"""Builds the MinGW flavour's runtime once, and keeps it as an ordinary sysroot.

zig ships the runtime as source. It is asked to link an empty program, and the files that it names
to its linker are copied out of its cache.
"""

import os
import re
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path, PurePath

from woa.errors import CommandError, WoaError
from woa.system.files import locked, write_file
from woa.system.process import Command, run
from woa.system.progress import Reporter, Task
from woa.toolchain.mingw.compiler import Mingw
from woa.toolchain.mingw.import_libraries import make_import_library

# Part of the sysroot's name, so that a woa with other contents keeps its own.
FORMAT = 1

_CACHED_FILE = re.compile(r"\bo[/\\]([0-9a-f]{32})[/\\]([\w+.-]+\.(?:obj|lib))\b")
_COMPILED_FILE = re.compile(r" clang .*?([\w+.-]+\.(?:c|cpp|S)) ")
_EXPORT_DIRECTIVE = re.compile(rb"-export:\w+(?:,data)?")
# CMake links these into everything. The linker makes the others as they are asked for.
_COMMON_DLLS = ("comdlg32", "gdi32", "ole32", "oleaut32", "winspool", "ws2_32")
_PROGRAM = "int main(void) { return 0; }\nint wmain(void) { return 0; }\n"


def build_runtime(mingw: Mingw, cache: Path, reporter: Reporter, *, cxx: bool) -> None:
    """Build the parts that are missing.

    Each part ends by writing the file that shows it to be complete.
    """
    parts = [("the C runtime", mingw.libraries / "libmingw32.a", _RuntimeBuild.c_runtime)]
    if cxx:
        parts.append(("the C++ runtime", mingw.libraries / "libc++.a", _RuntimeBuild.cxx_runtime))
        parts.append(("the resource compiler", mingw.resinator, _RuntimeBuild.resource_compiler))
    for name, last_file, build in parts:
        if not os.path.exists(last_file):
            _build_part(mingw, cache, reporter, name, Path(last_file), build)


def _build_part(
    mingw: Mingw,
    cache: Path,
    reporter: Reporter,
    name: str,
    last_file: Path,
    build: Callable[["_RuntimeBuild"], None],
) -> None:
    with locked(Path(f"{last_file}.lock"), name, reporter):
        if last_file.exists():
            return
        reporter.note(f"Building {name} for {mingw.target.name} Windows. This happens once.")
        with (
            tempfile.TemporaryDirectory(dir=mingw.sysroot) as scratch,
            reporter.task(f"Building {name}") as task,
        ):
            build(_RuntimeBuild(mingw, cache, Path(scratch), task))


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
        for name in ("advapi32", "kernel32", "ntdll", "shell32", "user32"):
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

    def resource_compiler(self) -> None:
        """What `zig rc` would build in silence, but unoptimised, which is far quicker to make."""
        program = self._scratch / self._mingw.resinator.name
        modules = ["-Mroot=lib/compiler/resinator/main.zig", "-Maro=lib/compiler/aro/aro.zig"]
        options = ["-fstrip", "-fsingle-threaded", "-mcpu=baseline", f"-femit-bin={program}"]
        self._zig("build-exe", *options, "--dep", "aro", *modules)
        write_file(Path(self._mingw.resinator), program.read_bytes(), executable=True)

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
        # The user's CPATH or ZIG_LIB_DIR must not shape a runtime that every later build shares.
        kept = ("PATH", "HOME", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR")
        return {name: os.environ[name] for name in kept if name in os.environ} | {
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
