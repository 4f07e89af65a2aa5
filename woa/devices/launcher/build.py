"""Compiles the launcher and the agent that takes backtraces, once for each architecture."""

import hashlib
from pathlib import Path

from woa.system.files import locked, replace
from woa.system.host import Host
from woa.system.progress import Reporter

_LAUNCHER = Path(__file__).with_name("launcher.c")
_AGENT = _LAUNCHER.parent.with_name("backtrace") / "agent.c"
_SOURCES = sorted(file for source in (_LAUNCHER, _AGENT) for file in source.parent.glob("*.[ch]"))
# Another source is another protocol, so versions of woa can share a device.
_VERSION = hashlib.sha256(b"".join(map(Path.read_bytes, _SOURCES))).hexdigest()[:12]
NAME = f"launcher-{_VERSION}.exe"
AGENT_NAME = f"launcher-{_VERSION}.dll"


def launcher_for(machine: str, host: Host, reporter: Reporter, offline: bool) -> Path:
    """The launcher. The agent lies beside it."""
    launcher = Path(host.home.launchers, machine, NAME)
    if not launcher.is_file():
        host.home.create()
        with locked(launcher.with_name("lock"), "the launcher", reporter):
            if not launcher.is_file():
                _compile(machine, launcher.parent, host, reporter, offline)
    return launcher


def _compile(machine: str, folder: Path, host: Host, reporter: Reporter, offline: bool) -> None:
    from woa.devices.compiling import zig_compiler

    with zig_compiler(folder, host, reporter, offline) as compiler:
        for name, source, options in (
            (AGENT_NAME, _AGENT, ["-entry:agent", "-dll"]),
            (NAME, _LAUNCHER, ["-entry:launcher", "-subsystem:console"]),
        ):
            replace(compiler.windows_binary(name, machine, source, options), folder / name)
