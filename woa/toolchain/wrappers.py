"""Wrapper programs: one path that stands for a tool with its target, headers and libraries."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from woa.errors import WoaError
from woa.system.files import write_file
from woa.system.host import Host
from woa.system.quoting import join
from woa.system.resources import PACKAGE

# Isolated, so that the PYTHONPATH and PYTHONHOME of somebody's build cannot break the linker.
_PYTHON_OPTIONS = ("-I", "-S")
_IMPORT = "import sys; sys.path.append({root!a}); from woa.cli import cross_tools"
CCACHE_VARIABLE = "WOA_CCACHE"
PCH_VARIABLE = f"{CCACHE_VARIABLE}_PCH"
COMPILE_LOG_VARIABLE = "WOA_COMPILE_LOG"
# It may name a folder. Each call adds its count of arguments, folder and words to a file there.
_LOG_CALL = f"""\
[ -z "${{{COMPILE_LOG_VARIABLE}-}}" ] ||
    {{ printf '%s\\0' $# "$PWD" "$0" "$@" >> "${COMPILE_LOG_VARIABLE}/$$"; }} 2>/dev/null
unset {COMPILE_LOG_VARIABLE}
"""
# ccache calls the wrapper again, which then finds the variable unset. ccache would refuse CMake's
# options for a precompiled header, so those go past it, and it preprocesses the header's text.
_THROUGH_CCACHE = f"""\
ccache=${{{CCACHE_VARIABLE}-}} header=${{{PCH_VARIABLE}-}}
unset {CCACHE_VARIABLE} {PCH_VARIABLE}
if [ -n "$ccache" ]; then
    case $* in *' -include-pch '*)
        left=$#
        while [ $left -gt 0 ]; do
            if [ $left -ge 8 ] && [ "$2 $4 $6" = "-include-pch $8.pch -include" ]; then
                export {PCH_VARIABLE}="$8" && shift 8 && left=$((left - 8))
            else
                set -- "$@" "$1" && shift && left=$((left - 1))
            fi
        done
    esac
    exec "$ccache" "$0" "$@"
fi
[ -z "$header" ] || set -- "$@" -Xclang -include -Xclang "$header"
for word; do [ "$word" != -E ] || header=; done
[ -z "$header" ] || set -- "$@" -Xclang -include-pch -Xclang "$header.pch"
"""
_PREPROCESS = """\
preprocess=
for word; do case $word in -E) preprocess=1 ;; {unless}) preprocess= && break ;; esac; done
[ -z "$preprocess" ] || exec {command} "$@"
"""


@dataclass(frozen=True)
class Wrapper:
    """Runs `argv` and the caller's arguments, with `env` added to the caller's environment."""

    argv: Sequence[str | PurePath]
    env: Mapping[str, str] = field(default_factory=dict)
    is_compiler: bool = False
    # A quicker command for -E, which ccache asks of each file, and the words that rule it out.
    preprocessor: tuple[Sequence[str], Sequence[str]] | None = None

    @property
    def own_arguments(self) -> list[str]:
        """What `cross_tools.main` is given. Empty unless the tool is written in woa."""
        argv = [str(word) for word in self.argv]
        return argv[argv.index(_main_line()) + 1 :] if _main_line() in argv else []


def quietly(*options: str | PurePath) -> list[str | PurePath]:
    """Options that clang must not call unused: under -Werror that would stop a build."""
    return ["--start-no-unused-arguments", *options, "--end-no-unused-arguments"]


def own_tool(python: PurePath, *arguments: str | PurePath) -> Wrapper:
    """A tool that is written in woa."""
    return Wrapper([python, *_PYTHON_OPTIONS, "-c", _main_line(), *arguments])


def own_tool_with_packages(python: str, *arguments: str) -> list[str]:
    """The command for one that needs woa's dependencies, wherever they are installed."""
    return [python, "-E", "-P", "-c", _main_line(), *arguments]


def write_wrapper(path: Path, wrapper: Wrapper, host: Host) -> None:
    content = _windows_program(wrapper, host) if path.suffix == ".exe" else _script(wrapper)
    write_file(path, content, executable=True)


def _import_line() -> str:
    return _IMPORT.format(root=str(PACKAGE.parent))


def _main_line() -> str:
    return f"{_import_line()}; cross_tools.main(sys.argv[1:])"


def _script(wrapper: Wrapper) -> bytes:
    exports = [f"export {name}={shlex.quote(value)}" for name, value in wrapper.env.items()]
    command = shlex.join(map(str, wrapper.argv))
    ccache = _LOG_CALL + _THROUGH_CCACHE if wrapper.is_compiler else ""
    if wrapper.preprocessor:
        argv, unless = wrapper.preprocessor
        ccache += _PREPROCESS.format(unless="|".join(unless), command=shlex.join(argv))
    text = f"#!/bin/sh\n{ccache}" + "\n".join([*exports, f'exec {command} "$@"', ""])
    return text.encode("utf-8", "surrogateescape")


def _windows_program(wrapper: Wrapper, host: Host) -> bytes:
    """A real .exe, made as pip makes them. A .bat would cut and mangle long command lines."""
    import io
    import zipfile

    argv = [str(word) for word in wrapper.argv]
    code = f"cross_tools.forward({argv!a} + sys.argv[1:], {dict(wrapper.env)!a})"
    if own := wrapper.own_arguments:
        # The launcher has started the Python that the tool needs.
        code = f"cross_tools.main({own!a} + sys.argv[1:])"
    if wrapper.is_compiler:
        code = f"cross_tools.forward_to_ccache({CCACHE_VARIABLE!a}); {code}"
        code = f"cross_tools.log_call({COMPILE_LOG_VARIABLE!a}); {code}"
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as contents:
        contents.writestr(zipfile.ZipInfo("__main__.py"), f"{_import_line()}; {code}")
    interpreter = f'#!"{host.python}" {" ".join(_PYTHON_OPTIONS)}\n'
    return _launcher(host).read_bytes() + interpreter.encode() + archive.getvalue()


def _launcher(host: Host) -> Path:
    from importlib.util import find_spec

    pip = find_spec("pip")
    name = "t64-arm.exe" if host.arch == "arm64" else "t64.exe"
    if pip and pip.origin and (path := Path(pip.origin).parent / "_vendor/distlib" / name).exists():
        return path
    raise WoaError(
        "tool-missing",
        f"pip's launcher {name} is missing, and the compiler's wrappers are made from it",
        join([str(host.python), "-m", "ensurepip", "--upgrade"], host.shell),
    )
