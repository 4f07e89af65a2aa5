"""The cross compiler's runtimes in WOA_HOME: has one lost a file?"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from woa.doctor.scope import Scope
from woa.errors import Finding, WoaError
from woa.system.host import Host
from woa.toolchain.mingw.compiler import Mingw
from woa.toolchain.mingw.layout import CXX_LIBRARIES
from woa.toolchain.mingw.runtime import missing_files
from woa.toolchain.targets import TARGETS

_SHOWN = 5


def check(host: Host) -> Iterator[Finding]:
    for mingw in _built(host):
        cxx = any(Path(mingw.libraries, name).exists() for name in CXX_LIBRARIES)
        if missing := missing_files(mingw, cxx=cxx):
            more = f" and {len(missing) - _SHOWN} more" if len(missing) > _SHOWN else ""
            yield Finding(
                "runtime-incomplete",
                "warning",
                f"{mingw.libraries} lacks {', '.join(missing[:_SHOWN])}{more}",
                "woa's next build or export with this compiler makes what is missing. "
                "If a virus scanner took the files, exclude that folder from it first.",
            )


def check_version(scope: Scope) -> Iterator[Finding]:
    # Another check reports a compiler that cannot be found.
    with suppress(WoaError):
        toolchain = scope.project.toolset.compiler if scope.builds else None
        if toolchain and isinstance(toolchain.compiler, Mingw) and toolchain.compiler.is_zig13:
            yield Finding(
                "old-compiler",
                "warning",
                "this build uses zig 0.13, whose C++ runtime has known faults",
                "Take any pin of zig out of your own files, and build once without --offline.",
            )


def _built(host: Host) -> Iterator[Mingw]:
    """Each runtime that has been built, and whose zig is still installed."""
    for target in TARGETS.values():
        for sysroot in sorted(Path(host.home.toolchains).glob(f"sysroot*-{target.name}-*")):
            version = sysroot.name.split("-", 2)[2]
            zig = next(Path(host.home.tools).glob(f"zig-{version}-*/zig{host.exe}"), None)
            if zig and any(sysroot.glob("lib/*")):
                yield Mingw(target, zig, sysroot)
