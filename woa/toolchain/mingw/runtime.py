"""Builds the MinGW flavour's runtime from the sources in zig, and keeps it as an ordinary sysroot.

Each file is written whole or not at all, and only those that are missing are built.
"""

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePath

from woa.system.files import locked, replace, scratch_folder, write_file
from woa.system.process import Command, run
from woa.system.progress import Reporter, Task
from woa.system.threads import in_parallel
from woa.toolchain.mingw import builtins, import_libraries, sources
from woa.toolchain.mingw.compiler import Mingw, build_environment
from woa.toolchain.mingw.layout import CXX_LIBRARIES, LIBRARY_OVERLAY
from woa.toolchain.mingw.letter_case import library_overlay

_C_LIBRARIES = ("libunwind.a", "libmingwex.a", "libmingw32.a", "libwoa.a", "libgcc.a")
# Projects ask for these by name. What they hold elsewhere is in every link here.
_EMPTY = """
    m moldname mingwthrd pthread winpthread ssp ssp_nonshared atomic oldnames strsafe delayimp
    dloadhelper largeint uuid amstrmid bits dmoguids dxerr8 dxerr9 dxguid locationapi mfuuid msxml2
    msxml6 portabledeviceguids sapi sensorsapi strmiids taskschd wbemuuid wmcodecdspuuid adsiid
    ksguid comsupp comsuppw legacy_stdio_definitions
    clang_rt.ubsan_standalone clang_rt.ubsan_standalone_cxx
"""
_EMPTY_LIBRARIES = tuple(f"lib{name}.a" for name in _EMPTY.split())


def runtime_files(mingw: Mingw, *, cxx: bool) -> list[str]:
    """What a complete runtime has in `mingw.libraries`."""
    windows = [f"lib{name}.a" for name in import_libraries.usual_names(mingw)]
    c = [*sources.startup_objects(), *_C_LIBRARIES, *windows, *_EMPTY_LIBRARIES, LIBRARY_OVERLAY]
    return [*(CXX_LIBRARIES if cxx else ()), *c]


def missing_files(mingw: Mingw, *, cxx: bool) -> list[str]:
    present = set(os.listdir(mingw.libraries)) if os.path.isdir(mingw.libraries) else set()
    return [name for name in runtime_files(mingw, cxx=cxx) if name not in present]


def build_runtime(mingw: Mingw, reporter: Reporter, *, cxx: bool) -> None:
    """Build the files that are missing."""
    if not missing_files(mingw, cxx=cxx):
        return
    with locked(Path(mingw.sysroot, "runtime.lock"), "the runtime", reporter):
        missing = missing_files(mingw, cxx=cxx)
        if not missing:
            return
        name = "the C runtime" if set(CXX_LIBRARIES).isdisjoint(missing) else "the C++ runtime"
        reporter.note(f"Building {name} for {mingw.target.name} Windows. This happens once.")
        Path(mingw.libraries).mkdir(exist_ok=True)
        with (
            scratch_folder(Path(mingw.sysroot)) as scratch,
            reporter.task(f"Building {name}") as task,
        ):
            _build_files(mingw, missing, scratch, task)


def _build_files(mingw: Mingw, names: list[str], scratch: Path, task: Task) -> None:
    # The overlay lists the other files.
    names = list(dict.fromkeys([*names, LIBRARY_OVERLAY]))
    objects, archives = sources.startup_objects(), sources.archives(mingw)
    work: list[Callable[[], object]] = []
    members: dict[str, list[str]] = {}
    if "libgcc.a" in names:
        work += [partial(builtins.compile_part, mingw, part, scratch) for part in builtins.PARTS]
    for name in names:
        if name in objects:
            work.append(partial(_compile, mingw, objects[name], scratch / name))
        elif name in archives:
            members[name] = [_member_name(unit) for unit in archives[name]]
            for unit, member in zip(archives[name], members[name], strict=True):
                work.append(partial(_compile, mingw, unit, scratch / member))
        elif name in _EMPTY_LIBRARIES:
            write_file(scratch / name, b"!<arch>\n")
        elif name == LIBRARY_OVERLAY:
            write_file(scratch / name, library_overlay(runtime_files(mingw, cxx=False)))
        elif name != "libgcc.a":
            stem = name.removeprefix("lib").removesuffix(".a")
            work.append(partial(import_libraries.make_import_library, mingw, stem, scratch))
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    in_parallel(work, cores or 1, task)
    for name in sorted(names, key=lambda name: name == "libgcc.a"):
        if name == "libgcc.a":
            members[name] = builtins.yield_to_others(mingw, scratch)
        if name in members:
            run(Command([mingw.zig, "ar", "qcs", name, *members[name]], scratch))
        replace(scratch / name, Path(mingw.libraries, name))


def _member_name(unit: sources.Unit) -> str:
    path = PurePath(unit.path)
    return f"{path.parent.name}-{path.stem}.o"


def _compile(mingw: Mingw, unit: sources.Unit, output: Path) -> None:
    options = [*mingw.preprocessor(), *unit.options, f"-ffile-prefix-map={mingw.sources}=."]
    argv: list[str | PurePath] = [mingw.zig, "clang", *options, "-c", unit.path, "-o", output]
    run(Command(argv, mingw.sources, build_environment()))
