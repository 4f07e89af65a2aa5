"""Keeps symbols out of a DLL's automatic exports, for --version-script and --exclude-libs."""

import os
import re
import tempfile
from pathlib import Path

from woa.errors import WoaError
from woa.formats import ar
from woa.system.process import Command, run
from woa.toolchain.binutils.version_script import VersionScript
from woa.toolchain.mingw.builtins import archive_symbols
from woa.toolchain.mingw.ld_options import Link
from woa.toolchain.mingw.response_files import join_words
from woa.toolchain.mingw.tool import ToolContext


def exclusions(tool: ToolContext, wanted: Link, files: list[str]) -> list[str]:
    """lld-link's options for the symbols in `files` that are to stay inside."""
    files = [file for file in dict.fromkeys(files) if os.path.isfile(file)]
    archives = [file for file in files if _is_excluded(file, wanted.excluded_libraries)]
    with tempfile.TemporaryDirectory(prefix="woa-ld-") as scratch:
        symbols = _defined(tool, [file for file in files if file not in archives], scratch)
        hidden = _defined(tool, archives, scratch) - symbols
        if wanted.version_scripts:
            paths = map(Path, wanted.version_scripts)
            texts = (path.read_text("utf-8-sig", "surrogateescape") for path in paths)
            script = VersionScript("\n".join(texts))
            names = _demangled(tool, sorted(symbols), scratch) if script.has_cxx_names else {}
            hidden |= {one for one in symbols if script.hides(one, names.get(one, one))}
    return [f"-exclude-symbols:{symbol}" for symbol in sorted(hidden)]


def _is_excluded(file: str, libraries: list[str]) -> bool:
    name = os.path.basename(file)
    return not {"ALL", name, name.removesuffix(".a")}.isdisjoint(libraries) and _is_archive(file)


def _is_archive(path: str) -> bool:
    with open(path, "rb") as file:
        return file.read(len(ar.MARK)) in (ar.MARK, ar.THIN_MARK)


def _defined(tool: ToolContext, files: list[str], scratch: str) -> set[str]:
    """The archiver's index has them all, also those in the bitcode of -flto."""
    if not files:
        return set()
    index = Path(scratch, "index.a")
    index.unlink(missing_ok=True)
    _zig(tool, "ar", ["--format=gnu", "qcsL", str(index), *files], scratch)
    with index.open("rb") as file:
        if file.read(len(ar.MARK) + 2) != ar.MARK + b"/ ":
            return set()  # Without symbols there is no index.
    return {symbol.decode(errors="surrogateescape") for symbol in archive_symbols(index)}


def _demangled(tool: ToolContext, symbols: list[str], scratch: str) -> dict[str, str]:
    """lld is the only demangler at hand. It names in order the symbols that it cannot find."""
    mangled = [symbol for symbol in symbols if symbol.startswith("_Z")]
    if not mangled:
        return {}
    empty = Path(scratch, "empty.def")
    empty.write_text("EXPORTS\n")
    words = ["-lldmingw", f"-machine:{tool.target}", "-dll", "-noentry", "-errorlimit:0"]
    words += [f"-def:{empty}", f"-out:{Path(scratch, 'none.dll')}", str(Path(scratch, "none.a"))]
    Path(scratch, "none.a").write_bytes(ar.MARK)
    said = _zig(tool, "lld-link", [*words, *(f"-include:{one}" for one in mangled)], scratch)
    names = re.findall(r"<root>: undefined symbol: ([^\r\n]*)", said)
    if len(names) != len(mangled):
        raise WoaError(
            "bad-option",
            "lld could not demangle the names for the version script",
            'Write the patterns of its extern "C++" as mangled names.',
        )
    return dict(zip(mangled, names, strict=True))


def _zig(tool: ToolContext, program: str, words: list[str], scratch: str) -> str:
    response = Path(scratch, "arguments")
    response.write_text(join_words(words), "utf-8", "surrogateescape")
    lines: list[str] = []
    command = Command([tool.zig, program, "--rsp-quoting=posix", f"@{response}"])
    run(command, on_line=lines.append, check=program == "ar")
    return "\n".join(lines)
