"""This Windows machine."""

import sys
from pathlib import Path

from woa.devices import program
from woa.devices.device import Device, Launch, ProgramExit, timed_out
from woa.errors import CommandTimeout
from woa.system import process
from woa.system.host import Host


class Local(Device):
    name = "local"

    def __init__(self, host: Host) -> None:
        self._host = host

    def prepare(self) -> None:
        """There is nothing to install or to reach."""

    def bazel_test_flags(self) -> list[str]:
        return []

    def run(self, launch: Launch) -> ProgramExit:
        program.check_architecture(launch.program, "this machine", self._host.arch)
        env = {**self._host.environ, **{name: str(value) for name, value in launch.env.items()}}
        command = process.Command([launch.program, *launch.arguments], launch.cwd, env)
        _silence_error_boxes()
        try:
            result = process.run(command, attached=True, timeout=launch.timeout, check=False)
        except CommandTimeout as error:
            raise timed_out(launch.program.name, launch.timeout) from error
        system = Path(self._host.environ["SYSTEMROOT"], "System32")
        return program.ending(launch, result.returncode, lambda name: (system / name).is_file())


def _silence_error_boxes() -> None:
    """Children inherit this. A box about a missing DLL or a crash would wait for a click."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.SetErrorMode(msvcrt.SEM_FAILCRITICALERRORS | msvcrt.SEM_NOGPFAULTERRORBOX)
