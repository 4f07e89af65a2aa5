"""What the linker does about a library that is in none of its folders."""

from difflib import get_close_matches
from pathlib import Path

from woa.errors import WoaError
from woa.toolchain.mingw.import_libraries import make_import_library, usual_names
from woa.toolchain.mingw.runtime import runtime_files
from woa.toolchain.mingw.tool import ToolContext

_REASONS = {
    **dict.fromkeys(("omp", "gomp", "iomp5"), "woa has no OpenMP runtime: build without -fopenmp."),
    **dict.fromkeys(("dl", "rt", "util"), "Windows has no such library: leave it out."),
    "gcov": "woa has no runtime for coverage: build without it.",
}


def no_runtime(path: str) -> WoaError:
    """The error for a library of compiler-rt's that clang has added to a link."""
    part = Path(path).name.removeprefix("libclang_rt.").partition(".")[0].partition("_")[0]
    fix = "Of the sanitizers, woa has only -fsanitize=undefined. Build without this one."
    if part == "profile":
        fix = "Build without --coverage, -fprofile-generate and -fprofile-instr-generate."
    return WoaError("library-missing", f"woa has no {part} runtime", fix)


def make_library(tool: ToolContext, name: str, folder: str) -> str:
    """The path of an import library that is made in `folder`, or of a mended file."""
    mingw = tool.mingw()
    stem = name.lower().removesuffix(".lib")
    if f"lib{stem}.a" in runtime_files(mingw, cxx=False):
        return tool.runtime_file(f"lib{stem}.a")
    made = Path(folder, f"lib{stem}.a")
    if made.is_file() or make_import_library(mingw, stem, Path(folder)):
        return str(made)
    fix = "Build it for this target, and name its folder with -L."
    if near := get_close_matches(stem, usual_names(mingw), 1, 0.8):
        fix = f"Did you mean -l{near[0]}? If not: {fix.lower()[0]}{fix[1:]}"
    raise WoaError("library-missing", f"unable to find library -l{name}", _REASONS.get(stem, fix))
