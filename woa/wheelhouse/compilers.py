"""The cross compiler and the target's Python, as the build's Python is to describe them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from woa.toolchain.toolchain import Toolchain
from woa.wheelhouse.target import PythonTarget

# Before 3.12, pyconfig.h sets this for MSVC alone, and without it Py_ssize_t has 32 bits.
# Empty, as pyconfig.h's own definition is.
COMPILE_OPTIONS = ("-DMS_WIN64=",)
# What CPython's own setuptools flags amount to. MSVC neither assumes strict aliasing nor
# optimises on signed overflow.
_SETUPTOOLS_OPTIONS = ("-O2", "-DNDEBUG", "-fno-strict-aliasing", "-fwrapv")


@dataclass(frozen=True)
class Compilers:
    toolchain: Toolchain
    include: Path
    library: Path

    def setuptools_variables(self) -> dict[str, str]:
        cc, cxx, ar = (self.toolchain.tool(name) for name in ("cc", "c++", "ar"))
        link: list[str | PurePath] = ["-shared", "-s", self.library]
        return {
            "CC": _words([cc]),
            "CXX": _words([cxx]),
            "AR": _words([ar]),
            "RANLIB": _words([self.toolchain.tool("ranlib")]),
            "LDSHARED": _words([cc, *link]),
            "LDCXXSHARED": _words([cxx, *link]),
            "CFLAGS": _words([*COMPILE_OPTIONS, *_SETUPTOOLS_OPTIONS]),
        }


def describe_python(target: PythonTarget, compilers: Compilers | None) -> dict[str, object]:
    """What guest/disguise.py makes the build's Python say. Without `compilers`, compiling fails."""
    include = compilers.include.as_posix() if compilers else "no-headers"
    absent = dict.fromkeys(("CC", "CXX", "AR", "LDSHARED", "LDCXXSHARED"), "no-compiler")
    variables = {
        "EXT_SUFFIX": f".{target.abi}-{target.platform}.pyd",
        "SHLIB_SUFFIX": ".dll",
        "INCLUDEPY": include,
        "ARFLAGS": "rcs",
        "CCSHARED": "",
        # The import library is among the link options, so nothing may look for this machine's.
        "LIBPYTHON": "",
        "LIBPC": None,
        "Py_ENABLE_SHARED": 0,
        **(compilers.setuptools_variables() if compilers else absent | {"CFLAGS": ""}),
    }
    return {
        "version": target.version,
        "platform": target.platform.replace("_", "-"),
        "machine": target.machine.cmake_processor,
        "include": include,
        "variables": variables,
    }


def _text(value: object) -> str:
    return value.as_posix() if isinstance(value, PurePath) else str(value)


def _words(words: Sequence[str | PurePath]) -> str:
    """Join words as distutils splits them: a backslash shields any character."""
    return " ".join(
        "".join(f"\\{letter}" if letter in " \t'\"\\" else letter for letter in _text(word))
        for word in words
    )
