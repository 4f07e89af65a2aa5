"""What the toolchain's wrappers run. Only the standard library can be imported here.

Wrappers that earlier releases wrote call the public functions, so their names and arguments stay.
Each compilation and link starts this, so imports wait until they are needed.
"""

import os
import sys

from woa.toolchain.mingw.tool import ToolContext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn


def main(arguments: list[str]) -> "NoReturn":
    """Be one of the tools that are written in woa, or build what one of them lacks."""
    if arguments[0] in ("nm", "objdump", "strip"):
        from woa.cli.binutils import run_tool

        _finish(arguments[0], lambda: run_tool(arguments[0], arguments[1], arguments[2:]))
    if arguments[0] == "llvm":
        _finish(arguments[1], lambda: _llvm(arguments[1], arguments[2], arguments[3:]))
    name, target, zig, sysroot, *rest = arguments
    work = {"cc": _cc, "ar": _ar, "ld": _ld, "rc": _rc, "windres": _windres, "build": _build}[name]
    _finish(name, lambda: work(ToolContext(target, zig, sysroot), rest))


def forward(argv: list[str], variables: dict[str, str]) -> "NoReturn":
    """Run a wrapper's tool and exit with its code. Windows has no exec."""
    from woa.system.process import Command, run

    command = Command(argv, env={**os.environ, **variables})
    _finish("woa", lambda: run(command, attached=True, check=False).returncode)


def log_call(variable: str) -> None:
    """Note this call in the folder that the variable names, as the wrappers' scripts do."""
    if (folder := os.environ.pop(variable, "")) and os.path.isdir(folder):
        words = [str(len(sys.argv) - 1), os.getcwd(), *sys.argv]
        with open(os.path.join(folder, str(os.getpid())), "ab") as log:
            log.write(b"".join(os.fsencode(word) + b"\0" for word in words))


def forward_to_ccache(variable: str) -> None:
    """Have ccache call this wrapper again, and exit, if the variable names a ccache.

    As in the wrappers' scripts, a precompiled header goes past ccache in a second variable.
    """
    pch_variable = f"{variable}_PCH"
    words, header = sys.argv, os.environ.pop(pch_variable, "")
    if ccache := os.environ.pop(variable, ""):
        for at in range(len(words) - 7):
            pch = words[at + 1 : at + 8 : 2]
            if pch[:3] == ["-include-pch", f"{pch[3]}.pch", "-include"]:
                forward([ccache, *words[:at], *words[at + 8 :]], {pch_variable: pch[3]})
        forward([ccache, *words], {})
    if header:
        words += ["-Xclang", "-include", "-Xclang", header]
    if header and "-E" not in words:
        words += ["-Xclang", "-include-pch", "-Xclang", f"{header}.pch"]


def _llvm(name: str, folder: str, arguments: list[str]) -> int:
    from woa.system.handover import hand_over
    from woa.toolchain.binutils.llvm import llvm_tool

    return hand_over([str(llvm_tool(name, folder)), *arguments])


def _cc(tool: ToolContext, arguments: list[str]) -> int:
    from woa.toolchain.mingw.driver import compile_sources

    return compile_sources(tool, arguments)


def _ar(tool: ToolContext, arguments: list[str]) -> int:
    from woa.toolchain.mingw.bazel_params import become_with_params

    return become_with_params(tool, "ar", arguments)


def _ld(tool: ToolContext, arguments: list[str]) -> int:
    from woa.toolchain.mingw import ld_options, linker

    if _asks_for_version(arguments):
        from woa.system.process import Command, run

        said = run(Command([tool.zig, "lld-link", "--version"]), capture=True).text
        # Meson and libtool choose their flags by the last words.
        print(f"{' '.join(said.split()[:2])} (compatible with GNU linkers)")
    elif "--help" in arguments:
        # libtool makes DLLs only if it finds auto-import in this list.
        print("\n".join(ld_options.known_options()))
    else:
        return linker.link(tool, arguments)
    return 0


def _rc(tool: ToolContext, arguments: list[str]) -> int:
    from woa.toolchain.mingw.resinator import run_resinator

    return run_resinator(tool, ["/:auto-includes", "gnu", *arguments])


def _windres(tool: ToolContext, arguments: list[str]) -> int:
    from woa.toolchain.mingw import windres

    # The embed-resource crate asks with "-V /?".
    if _asks_for_version(arguments) or arguments[:1] == ["-V"]:
        print(windres.VERSION)
    elif "--help" in arguments:
        print("\n".join(windres.OPTIONS))
    else:
        return windres.compile_resources(tool, arguments)
    return 0


def _build(tool: ToolContext, arguments: list[str]) -> int:
    """This alone runs with woa's dependencies at hand."""

    from woa.cli.progress import Console
    from woa.toolchain.mingw.resinator import build_resinator
    from woa.toolchain.mingw.runtime import build_runtime

    if arguments == ["rc"]:
        build_resinator(tool.mingw(), Console())
    else:
        build_runtime(tool.mingw(), Console(), cxx=arguments == ["c++"])
    return 0


def _asks_for_version(arguments: list[str]) -> bool:
    return "--version" in arguments or arguments in (["-v"], ["-V"])


def _finish(name: str, work: "Callable[[], int]") -> "NoReturn":
    try:
        sys.exit(work())
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit(f"{name}: error: {error}")
    except Exception as error:
        from woa.errors import CommandError, WoaError

        if not isinstance(error, WoaError):
            raise
        detail = error.output if isinstance(error, CommandError) else error.fix
        sys.exit(f"{name}: error: {error.message}\n{detail}".rstrip())
