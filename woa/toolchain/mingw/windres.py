"""The `windres` of the MinGW flavour, for builds that speak GNU's options and not rc.exe's."""

import getopt
from pathlib import Path, PurePath

from woa.errors import UsageError
from woa.system.process import Command, run
from woa.toolchain.mingw.resinator import run_resinator
from woa.toolchain.mingw.tool import ToolContext
from woa.toolchain.wrappers import quietly

# Meson knows the dialect by these words.
VERSION = "woa windres (compatible with GNU windres)"

_LONG = {
    "input=": "-i",
    "output=": "-o",
    "include-dir=": "-I",
    "include=": "-I",
    "define=": "-D",
    "undefine=": "-U",
    "codepage=": "-c",
    "language=": "-l",
    "input-format=": "-J",
    "output-format=": "-O",
    "target=": "-F",
    "preprocessor-arg=": "--preprocessor-arg",
    "use-temp-file": "",
    "verbose": "",
}
_SHORT = {f"--{name.rstrip('=')}": short for name, short in _LONG.items()}
OPTIONS = tuple(_SHORT)


def compile_resources(tool: ToolContext, arguments: list[str]) -> int:
    mingw = tool.mingw()
    try:
        given, files = getopt.gnu_getopt(arguments, "i:o:I:D:U:c:l:J:O:F:v", list(_LONG))
    except getopt.GetoptError as error:
        raise UsageError(
            "bad-option", error.msg, f"woa's windres takes {', '.join(OPTIONS)}."
        ) from error
    options = [(_SHORT.get(name, name), value) for name, value in given]
    last = dict(options)
    source = last.get("-i") or (files.pop(0) if files else None)
    output = last.get("-o") or (files.pop(0) if files else None)
    if not source or not output or files:
        raise UsageError(
            "bad-option",
            "expected one script and one output",
            "For example:\nwindres app.rc -o app.o",
        )
    if last.get("-J", "rc") != "rc" or last.get("-O", "coff") not in ("coff", "res"):
        raise UsageError(
            "bad-option", "only a .rc script can be read, and only coff or res written"
        )

    # The script is preprocessed by clang, which can list the headers that it read for Meson.
    expanded = Path(f"{output}.i")
    preprocess: list[str | PurePath] = [mingw.zig, "clang", *quietly(*mingw.preprocessor())]
    preprocess += ["-E", "-xc", "-DRC_INVOKED", "-o", expanded]
    # By these lines the resource compiler knows which text came from a header, and skips it.
    preprocess.append("-fuse-line-directives")
    translate: list[str | PurePath] = ["/:no-preprocess"]
    translate += ["/:auto-includes", "none", "/i", Path(source).parent]
    form = last.get("-O", "res" if output.lower().endswith(".res") else "coff")
    translate += ["/:input-format", "rcpp", "/:output-format", form, "/:target", mingw.target.name]
    for name, value in options:
        if name in ("-I", "-D", "-U"):
            # GNU's windres passes these through a shell, so its callers escape quotes.
            preprocess += [name, value if name == "-I" else value.replace('\\"', '"')]
        elif name == "--preprocessor-arg":
            preprocess.append(value)
        if name in ("-I", "-c", "-l"):
            translate += [f"/{name[1].lower()}", value]
    try:
        code = run(Command([*preprocess, source]), attached=True, check=False).returncode
        return code or run_resinator(tool, [*translate, "--", expanded, output])
    finally:
        expanded.unlink(missing_ok=True)
