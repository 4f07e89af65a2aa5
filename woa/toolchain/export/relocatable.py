"""Keeps WOA_HOME out of Bazel's cache keys, so that machines with different ones share a cache.

Bazel hashes a tool's path, and checks the headers that a cached dependency file names. So actions
call launchers whose text is the same everywhere, and the compiler's own headers get one name.
"""

import re
import shlex

from woa import __version__
from woa.toolchain.mingw.compiler import Mingw
from woa.toolchain.toolchain import Toolchain

HEADERS = "/woa-toolchain"
LAUNCHERS = ("cc.sh", "ar.sh")

# places.sh is no input of any action. From a sandbox it is found through the launcher's link.
_START = """\
#!/bin/sh
# woa {version}, {identity}
. "$(dirname "$(readlink -f "$0")")/places.sh"
"""
_COMPILE = """\
"$tools/cc" "$@" || exit
while [ $# -gt 0 ] && [ "$1" != -MF ]; do shift; done
[ -f "${{2:-}}" ] || exit 0
LC_ALL=C sed -E {rename} "$2" > "$2.new" && mv "$2.new" "$2"
"""


def launcher_files(toolchain: Toolchain) -> dict[str, str]:
    """The launchers by name.

    Empty for clang-cl, which is the user's own, and on Windows, which has no sh.
    """
    compiler = toolchain.compiler
    if toolchain.host.is_windows or not isinstance(compiler, Mingw):
        return {}
    zig = compiler.zig.parent.name
    start = _START.format(version=__version__, identity=f"{zig}, {compiler.sysroot.name}")
    folders = "|".join(f"{at.parent.name}/{at.name}" for at in compiler.include_folders)
    folder = re.sub(r"[.+]", r"[\g<0>]", f"({folders})")
    rename = rf"s#(^| )/([^ \\]|\\.)*/{folder}/#\1{HEADERS}/#g"
    return {
        "cc.sh": start + _COMPILE.format(rename=shlex.quote(rename)),
        "ar.sh": start + 'exec "$tools/ar" "$@"\n',
        "places.sh": f"tools={shlex.quote(str(toolchain.folder))}\n",
    }
