"""The cross compiler and the target's Python, as the build's Python is to describe them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from woa.prefix.libraries import Libraries
from woa.python.build.cross.msvc.wrapper import USED
from woa.python.root import WindowsPython
from woa.python.target import PythonTarget
from woa.system.resources import PACKAGE
from woa.toolchain.toolchain import Toolchain
from woa.toolchain.wrappers import Wrapper, quietly, write_wrapper

# What CPython's own setuptools flags amount to. MSVC neither assumes strict aliasing nor
# optimises on signed overflow.
_SETUPTOOLS_OPTIONS = ("-O2", "-DNDEBUG", "-fno-strict-aliasing", "-fwrapv")
_WRAPPER = (
    "import sys; sys.path.append({root!a}); from woa.python.build.cross.msvc.wrapper import main; "
    "sys.exit(main(*sys.argv[1:]))"
)


@dataclass(frozen=True)
class Compilers:
    """`library` is Python's import library, and `work` the folder that the build happens in."""

    toolchain: Toolchain
    target: PythonTarget
    python: WindowsPython
    library: Path
    libraries: Libraries
    work: Path

    def with_wrappers(self, options: Sequence[str | PurePath] = ()) -> "Compilers":
        """The same tools in the work folder, where cc and c++ also take MSVC's options.

        They put `options` before whatever they are given.
        """
        plain, host = self.toolchain, self.toolchain.host
        toolchain = replace(plain, folder=self.work / "bin")
        start = [str(host.python), "-I", "-S", "-c", _WRAPPER.format(root=str(PACKAGE.parent))]
        rest = [plain.target.name, str(toolchain.folder), *map(_text, options)]
        wrappers = plain.wrappers | {
            name: Wrapper([*start, name, plain.tool(name), *rest]) for name in ("cc", "c++")
        }
        for name, wrapper in wrappers.items():
            write_wrapper(Path(toolchain.tool(name)), wrapper, host)
        return replace(self, toolchain=toolchain)

    @property
    def were_used(self) -> bool:
        """Whether the build has given any code to the compilers of `with_wrappers`."""
        return Path(self.toolchain.folder, USED).exists()

    @property
    def compile_options(self) -> list[str]:
        # Before 3.12, pyconfig.h sets this for MSVC alone, and without it Py_ssize_t has 32 bits.
        # Empty, as pyconfig.h's own definition is.
        options = ["-DMS_WIN64="]
        # MSVC merges a variable that several C files define without a value, and takes an int *
        # for a long *.
        options += ["-fcommon", "-Wno-error=incompatible-pointer-types"]
        if self.target.free_threaded:
            # On Windows both kinds of Python share one pyconfig.h.
            options += ["-DPy_GIL_DISABLED=1"]
        options += self.libraries.compile_options
        # __FILE__ would make the wheel depend on where it was built.
        places = (self.work, self.python.include, *self.libraries.prefixes)
        return options + [f"-ffile-prefix-map={place.as_posix()}=." for place in places]

    def setuptools_variables(self) -> dict[str, str]:
        # As part of the compiler, these reach a setup.py's probes and outlast the user's CFLAGS.
        always = quietly(*_SETUPTOOLS_OPTIONS, *self.compile_options, *self.libraries.link_options)
        cc, cxx = ([self.toolchain.tool(name), *always] for name in ("cc", "c++"))
        link: list[str | PurePath] = ["-shared", "-s", self.library]
        return {
            "CC": _words(cc),
            "CXX": _words(cxx),
            "AR": _words([self.toolchain.tool("ar")]),
            "RANLIB": _words([self.toolchain.tool("ranlib")]),
            "LDSHARED": _words([*cc, *link]),
            "LDCXXSHARED": _words([*cxx, *link]),
        }


def describe_python(target: PythonTarget, compilers: Compilers | None) -> dict[str, object]:
    """What the build's sysconfig is to say. Without `compilers`, compiling fails."""
    include = compilers.python.include.as_posix() if compilers else "no-headers"
    absent = dict.fromkeys(("CC", "CXX", "AR", "LDSHARED", "LDCXXSHARED"), "no-compiler")
    variables = {
        "EXT_SUFFIX": f".{target.abi}-{target.platform}.pyd",
        "SHLIB_SUFFIX": ".dll",
        "INCLUDEPY": include,
        "ARFLAGS": "rcs",
        "CFLAGS": "",
        "CCSHARED": "",
        "VERSION": target.version.replace(".", ""),
        # The import library is among the link options, so nothing may look for this machine's.
        "LIBPYTHON": "",
        "LIBPC": None,
        "Py_ENABLE_SHARED": 0,
        "Py_GIL_DISABLED": int(target.free_threaded),
        **(compilers.setuptools_variables() if compilers else absent),
    }
    return {
        "version": target.version,
        "name": target.name,
        "interpreter": target.interpreter,
        "abi": target.abi,
        "platform": target.platform.replace("_", "-"),
        "machine": target.markers["platform_machine"],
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
