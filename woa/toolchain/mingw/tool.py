"""What a wrapper knows of its toolchain. A build starts thousands, so imports wait for a need."""

import os
import sys

from woa.toolchain.mingw import layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from woa.toolchain.mingw.compiler import Mingw


class ToolContext:
    def __init__(self, target: str, zig: str, sysroot: str) -> None:
        self.target = target
        self.zig = zig
        self.sysroot = sysroot
        self.libraries = os.path.join(sysroot, "lib")
        if os.path.basename(sysroot).startswith("sysroot1-"):
            from woa.errors import UsageError

            raise UsageError(
                "old-compiler",
                "this toolchain was exported with zig 0.13, which miscompiles",
                "Run 'woa toolchain export' again, and start a new build folder.",
            )

    def mingw(self) -> "Mingw":
        from pathlib import Path

        from woa.toolchain.mingw.compiler import Mingw
        from woa.toolchain.targets import TARGETS

        return Mingw(TARGETS[self.target], Path(self.zig), Path(self.sysroot))

    def become(self, *arguments: str) -> int:
        """Hand this process over to one of zig's programs."""
        from woa.system.handover import hand_over

        return hand_over([self.zig, *arguments])

    def run(self, *arguments: str) -> int:
        from woa.system.process import Command, run

        return run(Command([self.zig, *arguments]), attached=True, check=False).returncode

    def runtime_file(self, name: str) -> str:
        """The path of one of the runtime's files, which is built first if it is missing."""
        path = os.path.join(self.libraries, name)
        if not os.path.exists(path):
            self.build("c++" if name in layout.CXX_LIBRARIES else "cc", path)
        return path

    def build(self, part: str, path: str) -> None:
        """Build what cc, c++ or rc needs, in a Python that can import woa's dependencies."""
        from woa.errors import WoaError
        from woa.system.process import Command, run
        from woa.toolchain.wrappers import own_tool_with_packages

        identity = (self.target, self.zig, self.sysroot)
        argv = own_tool_with_packages(sys.executable, "build", *identity, part)
        run(Command(argv), attached=True, check=False)
        if not os.path.exists(path):
            raise WoaError(
                "runtime-missing",
                f"{path} is missing, and could not be built from here",
                f"Outside any sandbox, run:\nwoa cc -print-prog-name={part}",
            )
