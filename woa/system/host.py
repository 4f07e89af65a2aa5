"""The machine that a plan is made for, as a value."""

import os
import platform
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import Literal, get_args

from woa.errors import UsageError
from woa.system.home import Home, this_home
from woa.system.pip import Venv
from woa.system.quoting import Shell

HostName = Literal[
    "windows-arm64", "windows-x64", "linux-x64", "linux-arm64", "macos-x64", "macos-arm64"
]
HOSTS: tuple[HostName, ...] = get_args(HostName)
_ARCHITECTURES = {"amd64": "x64", "x86_64": "x64", "aarch64": "arm64"}
_GIB = 1 << 30
_TYPICAL_WINDOWS = {
    "SYSTEMROOT": r"C:\Windows",
    "PROGRAMFILES": r"C:\Program Files",
    "PROGRAMFILES(X86)": r"C:\Program Files (x86)",
}


@dataclass(frozen=True)
class Host:
    """A machine. Every path in a plan is joined to its `home`, and takes that flavour of path.

    A host that is not `live` is another machine: plans for it must not look at this one.
    """

    os: str
    arch: str
    home: Home
    cores: int
    memory: int
    environ: Mapping[str, str]
    python: PurePath
    live: bool = True

    @property
    def name(self) -> str:
        return f"{self.os}-{self.arch}"

    @property
    def is_windows(self) -> bool:
        return self.os == "windows"

    @property
    def exe(self) -> str:
        return ".exe" if self.is_windows else ""

    @property
    def shell(self) -> Shell:
        return "powershell" if self.is_windows else "bash"

    @property
    def path_separator(self) -> str:
        return ";" if isinstance(self.home.root, PureWindowsPath) else ":"

    def path(self, text: str | PurePath) -> PurePath:
        return type(self.home.root)(text)


def this_host() -> Host:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return Host(system, _architecture(), this_home(), cores, _memory(), os.environ, _python())


def named_host(name: str) -> Host:
    """This machine if it is of that kind, and otherwise a typical one."""
    name = name.lower()
    if name not in HOSTS:
        raise UsageError(
            "unknown-host", f"unknown host {name!r}", f"Use one of: {', '.join(HOSTS)}."
        )
    here = this_host()
    if here.name == name:
        return here
    system, arch = name.split("-")
    folder = "/Users/me/Library/Caches/woa" if system == "macos" else "/home/me/.cache/woa"
    home, python = Home(PurePosixPath(folder)), PurePosixPath("python3")
    posix = Host(system, arch, home, 8, 32 * _GIB, {}, python, live=False)
    if system != "windows":
        return posix
    home = Home(PureWindowsPath(r"C:\woa"))
    venv = Venv(home.venv, is_windows=True)
    return replace(posix, home=home, environ=_TYPICAL_WINDOWS, python=venv.python)


def _python() -> Path:
    """The running Python, by one name.

    `woa` and `python -m woa` may know it by different names, which must not change a build.
    """
    running = Path(sys.executable)
    usual = running.with_name("python3")
    return usual if usual.exists() and usual.samefile(running) else running


def _architecture() -> str:
    if sys.platform == "win32":
        from woa.system import windows

        if native := windows.native_architecture():
            return native
    machine = platform.machine().lower()
    return _ARCHITECTURES.get(machine, machine)


def _memory() -> int:
    if sys.platform == "win32":
        from woa.system import windows

        return windows.physical_memory()
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
