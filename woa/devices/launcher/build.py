"""Compiles launcher.c, once for each architecture, with the pinned zig."""

import hashlib
import re
import tempfile
from pathlib import Path

from woa.system.files import locked, replace
from woa.system.host import Host
from woa.system.process import Command, run
from woa.system.progress import Reporter
from woa.toolchain.targets import TARGETS

_SOURCE = Path(__file__).with_name("launcher.c")
# Another source is another protocol, so versions of woa can share a device.
NAME = f"launcher-{hashlib.sha256(_SOURCE.read_bytes()).hexdigest()[:12]}.exe"
_WINDOWS_FUNCTION = re.compile(r"\b(?:[A-Z][a-z]|lstr)\w+(?=\()")
_COMPILE = ("-c", "-O2", "-ffreestanding", "-fno-stack-protector", "-mno-stack-arg-probe")
_LINK = ("-entry:launcher", "-subsystem:console", "-nodefaultlib")


def launcher_for(machine: str, host: Host, reporter: Reporter, offline: bool) -> Path:
    launcher = Path(host.home.launchers, machine, NAME)
    if not launcher.is_file():
        host.home.create()
        with locked(launcher.with_name("lock"), "the launcher", reporter):
            if not launcher.is_file():
                _compile(machine, launcher, _zig(host, reporter, offline), host)
    return launcher


def _zig(host: Host, reporter: Reporter, offline: bool) -> Path:
    from woa.store.pins import load_pins
    from woa.store.store import Store

    pin = load_pins().find("zig", host.name)
    (tool,) = Store(host.home, offline=offline, reporter=reporter).install([pin])
    return tool.root / f"zig{host.exe}"


def _compile(machine: str, launcher: Path, zig: Path, host: Host) -> None:
    target = TARGETS[machine]
    functions = sorted(set(_WINDOWS_FUNCTION.findall(_SOURCE.read_text())))
    steps = [
        ["cc", f"--target={target.cpu}-windows-gnu", *_COMPILE, str(_SOURCE), "-o", "a.obj"],
        ["dlltool", "-m", target.dlltool_machine, "-d", "kernel32.def", "-l", "kernel32.lib"],
        ["lld-link", *_LINK, "a.obj", "kernel32.lib"],
    ]
    with tempfile.TemporaryDirectory(dir=launcher.parent) as folder:
        definition = "\n".join(["LIBRARY kernel32.dll", "EXPORTS", *functions, ""])
        Path(folder, "kernel32.def").write_text(definition)
        # The user's CPATH and the like must not shape it.
        env = {name: host.environ[name] for name in ("PATH", "SYSTEMROOT") if name in host.environ}
        env |= dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR", "TEMP"), folder)
        for step in steps:
            run(Command([zig, *step], Path(folder), env))
        replace(Path(folder, "a.exe"), launcher)
