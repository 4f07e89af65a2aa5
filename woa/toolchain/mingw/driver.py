"""The `cc` and `c++` of the MinGW flavour: clang, with `#pragma comment(lib, ...)` made to work.

clang obeys that pragma only under -fms-extensions, which also changes the language. So a quick look
at the sources tells whether one may be there. Only then are they preprocessed, to find those that
are in force.
"""

import os

from woa.toolchain.mingw.bazel_params import become_with_params
from woa.toolchain.mingw.response_files import expand_response_files
from woa.toolchain.mingw.tool import ToolContext

_SOURCES = (".c", ".cc", ".cp", ".cpp", ".cxx", ".c++")
_NO_NEED = {"-E", "-M", "-MM", "-###", "-fms-extensions", "-", "/dev/stdin"}
# What would make the preprocessor write a file: options with a value, and without.
_OUTPUTS = ("-o", "-MF", "-MT", "-MQ", "-MJ", "--serialize-diagnostics")
_WRITERS = ("-MD", "-MMD", "-MP", "-save-temps", "-Wp,-M", *_OUTPUTS)
# MinGW-w64 defines both in the first header that is read, and neither if _M_ARM64 is there already.
_ARM64_MACROS = (
    "--start-no-unused-arguments",
    "-D_M_ARM64",
    "-D_ARM64_",
    "--end-no-unused-arguments",
)


def compile_sources(tool: ToolContext, arguments: list[str]) -> int:
    if tool.target == "arm64":
        arguments = [*_ARM64_MACROS, *arguments]
    words = expand_response_files(arguments)
    if not _NO_NEED.intersection(words) and may_name_libraries(words):
        names = _libraries_in_force(tool, words)
        extra = [word for name in names for word in ("-Xclang", f"--dependent-lib={name}")]
        if extra:
            end = arguments.index("--") if "--" in arguments else len(arguments)
            arguments = [*arguments[:end], *extra, "-Wno-unknown-pragmas", *arguments[end:]]
    return become_with_params(tool, "clang", arguments)


def may_name_libraries(words: list[str]) -> bool:
    """Whether the pragma is in a source, or in a header of the project's that one includes."""
    folders = _values(words, "-I") + _values(words, "-iquote")
    waiting = [word for word in words if word.lower().endswith(_SOURCES)]
    waiting += _values(words, "-include")
    seen: set[tuple[str, bytes]] = set()
    while waiting:
        path = waiting.pop()
        text = _read(path)
        for line in _lines_with(text, b"pragma") + _lines_with(text, b"Pragma"):
            if b"comment(lib" in b"".join(line.split()):
                return True
        for line in _lines_with(text, b"include"):
            name = line.removeprefix(b"include").strip()
            quoted = name.startswith(b'"')
            if not (quoted or name.startswith(b"<")):
                continue
            name = name[1:].partition(b'"' if quoted else b">")[0]
            beside = os.path.dirname(path) if quoted else ""
            if (beside, name) not in seen and b"\0" not in name:
                seen.add((beside, name))
                places = [beside, *folders] if quoted else folders
                found = (os.path.join(at, name.decode(errors="replace")) for at in places)
                if header := next(filter(os.path.isfile, found), None):
                    waiting.append(os.path.realpath(header))
    return False


def _values(words: list[str], option: str) -> list[str]:
    pairs = zip(words, [*words[1:], ""], strict=True)
    return [word[len(option) :] or after for word, after in pairs if word.startswith(option)]


def _read(path: str) -> bytes:
    # A pipe can be read only once, and that is for clang.
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return b""
    with open(path, "rb") as file:
        return file.read()


def _lines_with(text: bytes, word: bytes) -> list[bytes]:
    """What follows each `word` on its line, with the word."""
    lines, at = [], text.find(word)
    while at >= 0:
        lines.append(text[at : at + 300].partition(b"\n")[0])
        at = text.find(word, at + 1)
    return lines


def _libraries_in_force(tool: ToolContext, words: list[str]) -> list[str]:
    import re
    import tempfile

    from woa.system.process import Command, run
    from woa.toolchain.mingw.response_files import join_words

    kept = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if before not in _OUTPUTS and not word.startswith(_WRITERS)
    ]
    with tempfile.TemporaryDirectory(prefix="woa-cc-") as scratch:
        response = os.path.join(scratch, "arguments")
        with open(response, "w", encoding="utf-8", errors="surrogateescape") as file:
            file.write(join_words(["-E", "-P", "-Qunused-arguments", *kept]))
        # Errors are left for the real compilation to report.
        text = run(Command([tool.zig, "clang", f"@{response}"]), capture=True, check=False).text
    pragmas = re.findall(r'(?m)^\s*#\s*pragma\s+comment\s*\(\s*lib\s*,((?:\s*"[^"\n]*")+)', text)
    names = ("".join(re.findall(r'"([^"]*)"', pieces)) for pieces in pragmas)
    return list(dict.fromkeys(name.replace("\\\\", "/") for name in names if name))
