"""The resource compiler, which zig ships as source. It is built when it is first needed."""

import os
import shutil
from pathlib import Path

from woa.system.files import locked, replace, scratch_folder
from woa.system.process import Argv, Command, run
from woa.system.progress import Reporter
from woa.toolchain.mingw.compiler import Mingw, build_environment
from woa.toolchain.mingw.tool import ToolContext


def run_resinator(tool: ToolContext, arguments: Argv) -> int:
    mingw = tool.mingw()
    if not os.path.exists(mingw.resinator):
        tool.build("rc", str(mingw.resinator))
    command = Command([mingw.resinator, f"--zig-lib={mingw.sources}", *arguments])
    return run(command, attached=True, check=False).returncode


def build_resinator(mingw: Mingw, reporter: Reporter) -> None:
    """Do what `zig rc` would in silence, but unoptimised, which is far quicker to make."""
    name = "the resource compiler"
    if os.path.exists(mingw.resinator):
        return
    with locked(Path(f"{mingw.resinator}.lock"), name, reporter):
        if os.path.exists(mingw.resinator):
            return
        reporter.note(f"Building {name}. This happens once.")
        with (
            scratch_folder(Path(mingw.sysroot)) as scratch,
            reporter.task(f"Building {name}"),
        ):
            program = Path(scratch, mingw.resinator.name)
            _compile(mingw, program)
            replace(program, Path(mingw.resinator))


def _compile(mingw: Mingw, program: Path) -> None:
    folder = program.parent
    # main.zig imports a file from the folder above, which zig allows only below the root's own.
    shutil.copytree(mingw.sources / "compiler/resinator", folder / "source")
    shutil.copyfile(mingw.sources / "compiler/util.zig", folder / "util.zig")
    root = folder / "root.zig"
    root.write_text('pub const main = @import("source/main.zig").main;\n')
    modules = ["--dep", "aro", f"-Mroot={root}", "-Maro=lib/compiler/aro/aro.zig"]
    options = ["-fstrip", "-fsingle-threaded", "-mcpu=baseline", f"-femit-bin={program}"]
    cache = dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), str(folder))
    argv: Argv = [mingw.zig, "build-exe", *options, *modules]
    run(Command(argv, mingw.zig.parent, build_environment() | cache))
