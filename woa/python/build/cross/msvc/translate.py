"""Turns a command line that mixes MSVC's options with GCC's into one that clang takes.

MSVC's options start with / or -. So do paths, and GCC's options: clang would take -FIx.h for a
folder of frameworks, and -openmp for the name of its output.
"""

import os
import re
from collections.abc import Iterable, Iterator

from woa.python.build.cross.msvc import tables
from woa.python.build.cross.msvc.words import CXX, links, sources_among

# The word after one of these is its value, whatever it looks like.
_GCC_WITH_VALUE = {
    *("-o", "-x", "-B", "-D", "-F", "-I", "-L", "-T", "-U", "-e", "-l", "-u", "-z", "-MF", "-MJ"),
    *("-MQ", "-include", "-include-pch", "-imacros", "-isystem", "-iquote", "-idirafter"),
    *("-isysroot", "--sysroot", "-Xassembler", "-Xclang", "-Xpreprocessor", "-mllvm", "-rpath"),
}
_MSVC_WITH_VALUE = r"/[DIU]|[/-](FI|external:I|w[deo1-4])"
# With a dash, these mean much the same to both compilers, or do no harm in GCC's sense.
_GCC_OWN = r"-(MD|MP|O[12gs]|Wall|w|D(?!\w+#).*|[IU].*)"
# GCC's options, which the tables need not be asked about.
_PLAINLY_GCC = (
    r"-([cg]|O\d|M?MD|W[a-z][^:]*|[fm][a-z]+[-=].*|fcommon|fwrapv|(-|isystem|std=).*|I[./].*"
    r"|DNDEBUG|D\w+=.*)"
)
# clang would accept many of these in another sense, or ignore them.
_LOOKS_LIKE_MSVC = (
    r"-([FGY][A-Za-z-].*|Z.+|E[HP].*|T[cp].*|Q(?!unused-|[ny]$).+|LDd|M[DT]d|openmp.*|d[12].+"
    r"|[A-Za-z-]{2,}:(?![/\\]).*|(?i:out|implib|manifest\w+):.*|(?i:wholearchive|nodefaultlib))"
)


class UnsupportedOption(Exception):
    """An option of MSVC's that would change the result, and that woa cannot carry out."""

    def __init__(self, word: str) -> None:
        fitting = (why for name, why in tables.REASONS.items() if re.fullmatch(name, word[1:]))
        reason = next(fitting, "woa knows nothing in clang that does the same")
        super().__init__(f"MSVC's option {word} is not supported: {reason}")


class CompilerCall:
    """One run of cc, or with `cxx` of c++, for the target `machine`."""

    def __init__(self, words: list[str], machine: str, *, cxx: bool = False) -> None:
        self._words = words
        self._machine = machine
        self.sources = sources_among(words)
        self.links = links(words)
        forced = [word[2] for word in words if word in ("/TP", "-TP", "/TC", "-TC")]
        self._language = {"P": "c++", "C": "c"}[forced[-1]] if forced else ""
        is_cxx = cxx or "c++" in words or any(name.endswith(CXX) for name in self.sources)
        self._is_cxx = self._language == "c++" if forced else is_cxx

    def for_clang(self) -> list[str]:
        words = list(self._translated())
        if words == self._words:
            return words
        if self._language and self.sources:
            forced = {name: ["-x", self._language, name, "-x", "none"] for name in self.sources}
            words = [part for word in words for part in forced.get(word, [word])]
        # Builds give the same flags to the compiler and the linker, perhaps under -Werror.
        return ["-Qunused-arguments", *words]

    def _translated(self) -> Iterator[str]:
        waiting = self._words[::-1]
        while waiting:
            word = waiting.pop()
            if waiting and word == "-Xlinker":
                value = waiting.pop()
                yield from self._behind_prefix([value], [word, value])
            elif word.startswith("-Wl,"):
                yield from self._behind_prefix(re.split(r",(?=[/-])", word[4:]), [word])
            elif waiting and (word in _GCC_WITH_VALUE or self._names_rule(word, waiting[-1])):
                yield from (word, waiting.pop())
            elif waiting and re.fullmatch(_MSVC_WITH_VALUE, word):
                yield from self._option(word + waiting.pop())
            elif word.startswith(("/", "-")) and not _is_path(word):
                yield from self._option(word)
            elif word.lower().endswith(".lib"):
                yield from _library(word)
            else:
                yield word

    def _names_rule(self, word: str, following: str) -> bool:
        """Whether this is GCC's -MT, which names the target in a file of dependencies."""
        if word != "-MT" or {"-M", "-MM", "-MD", "-MMD"}.isdisjoint(self._words):
            return False
        is_option = following.startswith(("/", "-")) and not _is_path(following)
        return not is_option and following not in self.sources

    def _behind_prefix(self, options: list[str], given: list[str]) -> list[str]:
        """Options after -Wl, or -Xlinker. woa's linker refuses those that it does not know."""
        first = options[0]
        is_msvc = (first.startswith("/") and not _is_path(first)) or re.match(r"-\w\w+:", first)
        if not is_msvc or self._of_linker(first) is None:
            return given
        return [word for option in options for word in self._option(option)]

    def _option(self, word: str) -> list[str]:
        if re.fullmatch(_PLAINLY_GCC, word):
            return [word]
        # To a compilation, -DEBUG defines EBUG.
        compiles = bool(self.sources) or not self.links
        is_macro = compiles and re.fullmatch(r"[/-][DIU]\w+", word)
        readers = [self._of_compiler] if is_macro else [self._of_linker, self._of_compiler]
        for reader in readers:
            if (words := reader(word)) is not None:
                return words
        # What is left with more slashes is a file that clang will report as missing.
        if re.fullmatch(r"/[^/:]*(:.*)?", word) or re.fullmatch(_LOOKS_LIKE_MSVC, word):
            raise UnsupportedOption(word)
        return [word]

    def _of_compiler(self, word: str) -> list[str] | None:
        name = word[1:]
        if re.fullmatch(_GCC_OWN, word) and not re.match(r"-[A-Z]{3,}:", word):
            return [word]
        if name.startswith("Zc:") and "," in name:
            return [it for part in name[3:].split(",") for it in self._option(f"/Zc:{part}")]
        if found := re.fullmatch(r"(FI|external:I|I(?![A-Z]{2,}:))\s*(.+)", name):
            if found[1] == "FI":
                return ["-include", self._forced_header(_path(found[2]))]
            return ["-I" if found[1] == "I" else "-isystem", _path(found[2])]
        if re.fullmatch(r"Zp[124]?", name) and self._is_cxx and self.sources:
            raise UnsupportedOption(word)
        if name in ("TP", "TC") or _is_among(tables.HARMLESS_TO_COMPILER, name):
            return []
        words = _looked_up(tables.COMPILER | tables.PROCESSOR[self._machine], name)
        # cl.exe ignores the standard of the other language, and clang would stop.
        if words and name.startswith("std:") and ("++" in name) != self._is_cxx:
            return []
        return words

    def _of_linker(self, word: str) -> list[str] | None:
        name, _, value = word[1:].partition(":")
        name, value = name.lower(), _path(value)
        if name == "libpath" and value:
            return [f"-L{value}"]
        if name == "defaultlib" and value:
            return _library(value)
        if name in ("def", "implib", "wholearchive") and value:
            return ["-Xlinker", f"--Xlink=-{name}:{value}"]
        if name == "machine" and value.lower() == self._machine:
            return []
        if _is_among(tables.SAME_IN_LLD, word[1:], re.IGNORECASE):
            return ["-Xlinker", f"--Xlink=-{word[1:]}"]
        if _is_among(tables.HARMLESS_TO_LINKER, word[1:], re.IGNORECASE):
            return []
        return _looked_up(tables.LINKER, word[1:].lower())

    def _forced_header(self, name: str) -> str:
        """cl.exe looks beside the source first, and clang does not look there."""
        beside = (os.path.join(os.path.dirname(source), name) for source in self.sources)
        return next(filter(os.path.isfile, beside), name)


def _is_path(word: str) -> bool:
    """Whether a word that starts with a slash is a file, or lies in a folder that exists."""
    if not word.startswith("/"):
        return False
    top, slash, _ = word[1:].partition("/")
    return os.path.isdir(f"/{top}") if slash else os.path.isfile(word)


def _path(text: str) -> str:
    return text.strip('"').replace("\\", "/")


def _library(given: str) -> list[str]:
    """link.exe looks for a plain name in its folders, as -l does."""
    path = _path(given)
    if "/" in path or os.path.isfile(path):
        return [path]
    name = re.sub(r"(?i)\.lib$", "", path)
    return [] if re.fullmatch(tables.REPLACED_LIBRARIES, name.lower()) else [f"-l{name}"]


def _is_among(patterns: Iterable[str], name: str, flags: int = 0) -> bool:
    return bool(re.fullmatch("|".join(patterns), name, flags))


def _looked_up(table: tables.Translations, name: str) -> list[str] | None:
    for pattern, words in table.items():
        if found := re.fullmatch(pattern, name, re.DOTALL):
            return [found.expand(word) for word in words]
    return None
