"""What the toolchain's wrappers run. Only the standard library can be imported here.

Wrappers that earlier releases wrote call `main` and `forward`, so their names and arguments stay.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from woa.errors import CommandError, WoaError
from woa.system.process import Command, run


def main(arguments: list[str]) -> NoReturn:
    """Be `ld` or `windres`."""
    from woa.toolchain.mingw import ld_options, linker, windres
    from woa.toolchain.mingw.compiler import Mingw
    from woa.toolchain.targets import TARGETS

    name, target, zig, sysroot, *rest = arguments
    mingw = Mingw(TARGETS[target], Path(zig), Path(sysroot))

    def work() -> int:
        if "--version" in rest or rest in (["-v"], ["-V"]):
            print(linker.version(mingw) if name == "ld" else windres.VERSION)
            return 0
        if "--help" in rest:
            # libtool makes DLLs only if it finds auto-import in this list.
            print("\n".join(ld_options.known_options() if name == "ld" else windres.OPTIONS))
            return 0
        return (linker.link if name == "ld" else windres.compile_resources)(mingw, rest)

    _finish(name, work)


def forward(argv: list[str], variables: dict[str, str]) -> NoReturn:
    """Run a wrapper's tool and exit with its code. Windows has no exec."""
    command = Command(argv, env={**os.environ, **variables})
    _finish("woa", lambda: run(command, attached=True, check=False).returncode)


def _finish(name: str, work: Callable[[], int]) -> NoReturn:
    try:
        sys.exit(work())
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit(f"{name}: error: {error}")
    except WoaError as error:
        detail = error.output if isinstance(error, CommandError) else error.fix
        sys.exit(f"{name}: error: {error.message}\n{detail}".rstrip())
