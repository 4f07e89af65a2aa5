"""The `windres` of the MinGW flavour, for builds that speak GNU's options and not rc.exe's."""

import getopt
from pathlib import Path, PurePath

from woa.errors import UsageError
from woa.system.process import Command, run
from woa.toolchain.mingw.compiler import Mingw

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


def compile_resources(mingw: Mingw, arguments: list[str]) -> int:
    """Do what windres would.

    The output is a .res file under any name. lld-link takes that where ld takes an object.
    """
    try:
        given, files = getopt.gnu_getopt(arguments, "i:o:I:D:U:c:l:J:O:F:v", list(_LONG))
    except getopt.GetoptError as error:
        raise UsageError("bad-option", error.msg) from error
    options = [(_SHORT.get(name, name), value) for name, value in given]
    last = dict(options)
    source = last.get("-i") or (files.pop(0) if files else None)
    output = last.get("-o") or (files.pop(0) if files else None)
    if not source or not output or files:
        raise UsageError(
            "bad-option", "expected one script and one output", "Run: windres app.rc -o app.o"
        )
    if last.get("-J", "rc") != "rc" or last.get("-O", "coff") not in ("coff", "res"):
        raise UsageError(
            "bad-option", "only a .rc script can be read, and only coff or res written"
        )

    # The script is preprocessed by clang, which can list the headers that it read for Meson.
    expanded = Path(f"{output}.i")
    preprocess = [*mingw.compiler(mingw.zig), "-E", "-xc", "-DRC_INVOKED", "-o", expanded]
    # By these lines the resource compiler knows which text came from a header, and skips it.
    preprocess.append("-fuse-line-directives")
    translate: list[str | PurePath] = [mingw.resinator, mingw.sources, "/:no-preprocess"]
    translate += ["/:auto-includes", "none", "/i", Path(source).parent]
    for name, value in options:
        if name in ("-I", "-D", "-U"):
            # GNU's windres passes these through a shell, so its callers escape quotes.
            preprocess += [name, value if name == "-I" else value.replace('\\"', '"')]
        elif name == "--preprocessor-arg":
            preprocess.append(value)
        if name in ("-I", "-c", "-l"):
            translate += [f"/{name[1].lower()}", value]
    try:
        for argv in ([*preprocess, source], [*translate, "--", expanded, output]):
            if code := run(Command(argv), attached=True, check=False).returncode:
                return code
    finally:
        expanded.unlink(missing_ok=True)
    return 0
