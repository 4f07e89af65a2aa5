"""ld's --version-script. A DLL has no symbol versions, but the script also limits its exports."""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from woa.formats.coff import read_object
from woa.toolchain.binutils.command_line import BITCODE, objects_in, reading
from woa.toolchain.binutils.nm import listed

_COMMENT = re.compile(r"/\*.*?\*/|#[^\n]*", re.DOTALL)
_TOKEN = re.compile(r'extern\s*"[^"]*"|"[^"]*"|(?:global|local)\s*:|[{};]|[^\s{};]+')
_MANGLED = "_Z*"


class VersionScript:
    """The patterns under `global:` and `local:` in the text of one or more scripts."""

    def __init__(self, text: str) -> None:
        self._patterns: dict[str, set[str]] = {"global": set(), "local": set()}
        depth, scope, is_cxx = 0, "global", False
        for token in _TOKEN.findall(_COMMENT.sub(" ", text)):
            if token == "{":
                depth += 1
            elif token == "}":
                depth, is_cxx = depth - 1, False
                scope = scope if depth else "global"
            elif label := re.fullmatch(r"(global|local)\s*:", token):
                scope = label[1]
            elif re.match(r'extern\s*"', token):
                is_cxx = not token.endswith('"C"')
                # woa cannot demangle, so it keeps every C++ name if the script wants some.
                if is_cxx and scope == "global":
                    self._patterns[scope].add(_MANGLED)
            elif depth > 0 and token != ";" and not is_cxx:
                self._patterns[scope].add(token.strip('"'))

    def hides(self, symbol: str) -> bool:
        return self._rank("local", symbol) > self._rank("global", symbol)

    def _rank(self, scope: str, symbol: str) -> int:
        """As in ld, the very name counts for more than a pattern, and `*` for least."""
        patterns = self._patterns[scope]
        if symbol in patterns:
            return 3
        wild = (one for one in patterns if one != "*" and not {*"*?["}.isdisjoint(one))
        return 2 if any(fnmatchcase(symbol, one) for one in wild) else int("*" in patterns)


def exclusions(scripts: Iterable[str], files: Iterable[str]) -> list[str]:
    """lld-link's options that keep the scripts' local symbols in `files` from being exported."""
    texts = []
    for path in scripts:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            texts.append(file.read())
    script = VersionScript("\n".join(texts))
    symbols = {symbol for file in filter(os.path.isfile, files) for symbol in _defined(file)}
    return [f"-exclude-symbols:{symbol}" for symbol in sorted(symbols) if script.hides(symbol)]


def _defined(file: str) -> Iterator[str]:
    if file.lower().endswith((".res", ".dll")):
        return
    with reading(file):
        for _, data in objects_in(file):
            if not data.startswith(BITCODE):
                symbols = listed(read_object(data))
                yield from (one.name for one in symbols if one.letter in "TDRBCW")
