"""The `ld` of the MinGW flavour: finds the libraries, and hands the link to lld-link.

It writes only its output and a temporary folder, so it works in Bazel's sandbox.
"""

import subprocess
import tempfile
from pathlib import Path

from woa.errors import WoaError
from woa.system.process import Command, run
from woa.toolchain.mingw.compiler import Mingw
from woa.toolchain.mingw.import_libraries import make_import_library
from woa.toolchain.mingw.ld_options import Link, LinkInput, read_link

_CXX = ("c++", "c++abi", "unwind")
# What zig's runtime has in place of the libraries that clang and build scripts ask for.
_STAND_INS = {
    **dict.fromkeys(("c++", "stdc++", "supc++"), _CXX),
    **dict.fromkeys(("m", "mingwex", "mingwthrd", "moldname", "pthread", "uuid"), ()),
    **dict.fromkeys(("gcc", "gcc_eh", "gcc_s", "ssp", "ssp_nonshared"), ()),
    # zig's libgcc has slow copies of memcpy, sin and more, so Windows' own must come first.
    **dict.fromkeys(("msvcrt", "ucrt"), ("ucrt", "ntdll", "gcc")),
}
_ABSENT_OBJECTS = ("crtbegin.o", "crtend.o")


def version(mingw: Mingw) -> str:
    """The answer to --version. Meson and libtool choose their flags by the last words."""
    said = run(Command([mingw.zig, "lld-link", "--version"]), capture=True).text
    return f"{' '.join(said.split()[:2])} (compatible with GNU linkers)"


def link(mingw: Mingw, arguments: list[str]) -> int:
    wanted = read_link(arguments)
    with tempfile.TemporaryDirectory(prefix="woa-ld-") as temporary:
        scratch = Path(temporary)
        words = [
            "-lldmingw",
            f"-machine:{mingw.target.name}",
            "-lldignoreenv",
            "-alternatename:__image_base__=__ImageBase",
            *wanted.options,
            *_files(mingw, wanted, scratch),
        ]
        response = scratch / "arguments"
        response.write_text(subprocess.list2cmdline(words), "utf-8", "surrogateescape")
        command = Command([mingw.zig, "lld-link", "--rsp-quoting=windows", f"@{response}"])
        return run(command, attached=True, check=False).returncode


def _files(mingw: Mingw, wanted: Link, scratch: Path) -> list[str]:
    folders = [*map(Path, wanted.folders), Path(mingw.libraries), scratch]
    files = []
    for item in wanted.inputs:
        if not item.searched:
            paths = [] if item.name in _ABSENT_OBJECTS else [Path(item.name)]
        elif item.name in _STAND_INS:
            paths = [_from_runtime(mingw, name) for name in _STAND_INS[item.name]]
        else:
            paths = [_search(item, folders) or _from_windows(mingw, item.name, scratch)]
        # lld-link would take /opt/x.o or /lib/x.a for one of its options.
        names = [f"/.{path}" if str(path).startswith("/") else str(path) for path in paths]
        files += [f"-wholearchive:{name}" if item.whole else name for name in names]
    return files


def _search(library: LinkInput, folders: list[Path]) -> Path | None:
    name = library.name
    if name.startswith(":"):
        names = [name[1:]]
    elif library.static:
        names = [f"lib{name}.a", f"{name}.lib"]
    else:
        names = [f"lib{name}.dll.a", f"{name}.dll.a", f"lib{name}.a", f"{name}.lib"]
        names += [f"lib{name}.dll", f"{name}.dll"]
    candidates = (folder / file for folder in folders for file in names)
    return next(filter(Path.is_file, candidates), None)


def _from_runtime(mingw: Mingw, name: str) -> Path:
    path = Path(mingw.libraries, f"lib{name}.a")
    if not path.is_file():
        raise WoaError(
            "runtime-missing",
            f"{path} has not been built",
            "Link once with 'woa c++', which builds the runtime.",
        )
    return path


def _from_windows(mingw: Mingw, name: str, scratch: Path) -> Path:
    if library := make_import_library(mingw, name, scratch):
        return library
    raise WoaError(
        "library-missing", f"unable to find library -l{name}", "Name its folder with -L."
    )
