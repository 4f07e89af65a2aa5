"""MSYS2's real bash and git, from conda-forge, which lacks some of what they need."""

import re

from tests.support.cache import conda_environment
from tests.support.debian_sources import upstream_source
from tests.support.rig.parts import cached_part, compile_for_x64, link_tree
from woa.system.files import remove, write_file

_PACKAGES = (
    "m2-bash=5.2.037",
    "m2-filesystem=2025.02.23",
    "m2-gcc-libs=13.3.0",
    "m2-git=2.49.0",
    "m2-libiconv=1.18",
    "m2-libintl=0.22.5",
    "m2-msys2-runtime=3.6.1",
)
# Without this, MSYS2 asks a domain controller for the account's name.
_NSSWITCH = "passwd: files\ngroup: files\n"
# No registry has MSYS2's coreutils. This is the one of them that run_test.sh calls.
_ENV = """\
#!/usr/bin/bash
if [ "$1" = -i ]; then
    shift
    export -n $(compgen -e)
fi
while [[ $1 == *=* ]]; do
    # bash cannot name PROGRAMFILES(X86), but passes on the one that it was given.
    export "$1" 2>/dev/null
    shift
done
exec "$@"
"""


def msys2_root():
    """The folder that holds usr/bin."""
    return cached_part("msys2", _install, "msys2.py")


def _install(root):
    prefix = conda_environment("msys2", *_PACKAGES, platform="win-64", dependencies=False)
    link_tree(prefix / "Library", root)
    for unused in ("usr/share/doc", "usr/share/man", "usr/share/locale"):
        remove(root / unused)
    (root / "tmp").mkdir(exist_ok=True)
    write_file(root / "etc/nsswitch.conf", _NSSWITCH)
    write_file(root / "usr/bin/env", _ENV, executable=True)
    _mend_signals(root / "usr/bin/msys-2.0.dll")
    _build_libraries(root / "build", root / "usr/bin")
    remove(root / "build")


def _mend_signals(runtime):
    """This runtime misaligns its XSAVE area where Linux has memory protection keys on, and crashes.

    So it is made to find no XSAVE, and it saves the registers with FXSAVE.
    """
    cpuid_and_ecx = bytes.fromhex("b801000000 0fa2 81e1")
    has_xsave = cpuid_and_ecx + (1 << 26).to_bytes(4, "little")
    code = runtime.read_bytes()
    assert code.count(has_xsave) == 1
    write_file(runtime, code.replace(has_xsave, cpuid_and_ecx + bytes(4)), executable=True)


def _build_libraries(scratch, programs):
    # `long` has 64 bits in MSYS2's programs, and 32 in what we can compile.
    for path in upstream_source("zlib").glob("*.[ch]"):
        text = path.read_text("latin-1")
        write_file(scratch / path.name, re.sub(r"\bunsigned long\b(?! long)", r"\g<0> long", text))
    sources = [path for path in scratch.glob("*.c") if not path.name.startswith("gz")]
    compile_for_x64("-w", "-shared", *sources, "-o", programs / "msys-z.dll")
    # git calls PCRE only to search, and Wine does not mind a function that is never called.
    write_file(scratch / "empty.c", "int unused;\n")
    compile_for_x64("-shared", scratch / "empty.c", "-o", programs / "msys-pcre2-8-0.dll")
