"""Compiles launcher.c, once for each architecture."""

import hashlib
from pathlib import Path

from woa.system.files import locked, replace
from woa.system.host import Host
from woa.system.progress import Reporter

_SOURCE = Path(__file__).with_name("launcher.c")
# Another source is another protocol, so versions of woa can share a device.
NAME = f"launcher-{hashlib.sha256(_SOURCE.read_bytes()).hexdigest()[:12]}.exe"


def launcher_for(machine: str, host: Host, reporter: Reporter, offline: bool) -> Path:
    launcher = Path(host.home.launchers, machine, NAME)
    if not launcher.is_file():
        host.home.create()
        with locked(launcher.with_name("lock"), "the launcher", reporter):
            if not launcher.is_file():
                _compile(machine, launcher, host, reporter, offline)
    return launcher


def _compile(machine: str, launcher: Path, host: Host, reporter: Reporter, offline: bool) -> None:
    from woa.devices.compiling import workbench

    with workbench(launcher.parent, host, reporter, offline) as bench:
        options = ["-entry:launcher", "-subsystem:console"]
        replace(bench.windows_binary(NAME, machine, _SOURCE, options), launcher)
