"""What can be told of a compiler's words without MSVC's tables, which are slow to load."""

import os

C = (".c", ".s", ".S")
CXX = (".C", ".cc", ".cp", ".cpp", ".CPP", ".cxx", ".c++")
_NO_LINK = {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"}
_GCC_WORDS = {
    *("-c", "-o", "-g", "-O2", "-O3", "-MD", "-MMD", "-MF", "-Wall"),
    *("-DNDEBUG", "-fcommon", "-fwrapv"),
}
_GCC_STARTS = ("--", "-isystem", "-std=", "-I/", "-I.", "-Wno-", "-fno-", "-ffile-")


def sources_among(words: list[str]) -> list[str]:
    return [word for word in words if word.endswith(C + CXX) and os.path.isfile(word)]


def links(words: list[str]) -> bool:
    return _NO_LINK.isdisjoint(words)


def is_plainly_gcc(word: str) -> bool:
    """Whether a word cannot be MSVC's. Most of a command line is like that."""
    if not word.startswith(("/", "-")):
        return not word.lower().endswith(".lib")
    is_macro = word.startswith("-D") and word[2:].partition("=")[0].isidentifier() and "=" in word
    return is_macro or word in _GCC_WORDS or word.startswith(_GCC_STARTS)
