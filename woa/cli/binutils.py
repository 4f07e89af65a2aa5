"""What the wrappers of nm, objdump and strip run. Only the standard library can be imported."""

import io
import os
import sys

from woa.errors import WoaError
from woa.toolchain.binutils import nm, objdump, strip

_PARSERS = {"nm": nm.parser, "objdump": objdump.parser, "strip": strip.parser}


def run_tool(name: str, compiler: str, arguments: list[str]) -> int:
    """Work on every file, even after one that fails, and return the exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Names pass through as the bytes that they are, and scripts expect plain line ends.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="\n")
    options = _PARSERS[name]().read(arguments)
    code = 0
    for file in options.files:
        try:
            if name == "strip":
                strip.strip(file, options)
                continue
            lines = (
                nm.lines(file, options, compiler) if name == "nm" else objdump.lines(file, options)
            )
            sys.stdout.writelines(f"{line}\n" for line in lines)
            sys.stdout.flush()
        except BrokenPipeError:
            # libtool reads only the first lines.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return code
        except (WoaError, OSError) as error:
            print(f"{name}: error: {error}", file=sys.stderr)
            code = 1
    return code
