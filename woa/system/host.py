"""The machine that a plan is made for, as a value."""

import os
import platform
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import Literal, get_args

from woa.errors import UsageError, WoaError
from woa.system.process import Command, run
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
    """Every path in a plan is joined to `home`, and so takes this host's flavour of path.

    A host that is not `live` is another machine: plans for it must not look at this one.
    """

    os: str
    arch: str
    home: PurePath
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
        return ";" if isinstance(self.home, PureWindowsPath) else ":"

    def path(self, text: str | PurePath) -> PurePath:
        return type(self.home)(text)


def this_host() -> Host:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return Host(system, _architecture(), woa_home(), cores, _memory(), os.environ, _python())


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
    posix = Host(
        system, arch, PurePosixPath(folder), 8, 32 * _GIB, {}, PurePosixPath("python3"), False
    )
    if system != "windows":
        return posix
    home = PureWindowsPath(r"C:\woa")
    python = home / "venv/Scripts/python.exe"
    return replace(posix, home=home, environ=_TYPICAL_WINDOWS, python=python)


def woa_home() -> Path:
    if setting := os.environ.get("WOA_HOME", "").strip().strip('"'):
        return Path(os.path.abspath(os.path.expanduser(setting)))
    if sys.platform == "win32":
        return _windows_home()
    if sys.platform == "darwin":
        return Path.home() / "Library/Caches/woa"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "woa"


def create_home(home: PurePath) -> Path:
    """Make WOA_HOME. Call this before writing anything below it."""
    folder = Path(home)
    if folder.is_dir():
        return folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WoaError(
            "cannot-write",
            f"cannot create {folder}: {error.strerror}",
            "Set WOA_HOME to a folder you can write.",
        ) from error
    if sys.platform == "win32" and folder.parent == Path(folder.anchor):
        _keep_to_owner(folder)
    return folder


def _windows_home() -> Path:
    return Path(os.environ.get("SYSTEMDRIVE", "C:") + "\\woa")


def _keep_to_owner(folder: Path) -> None:
    # A folder at a drive's root inherits write access for every user, and this one holds programs.
    system = Path(os.environ["SYSTEMROOT"], "System32")
    try:
        # By its id: in an SSH session the variables may not name the account.
        said = run(
            Command([system / "whoami.exe", "/user", "/fo", "csv", "/nh"]), check=False
        ).output
        found = re.search(r"S-1-[\d-]+", said)
        user = f"*{found[0]}" if found else os.environ["USERNAME"]
        owners = [user, "*S-1-5-18", "*S-1-5-32-544"]  # SYSTEM, Administrators
        grants = [f"{owner}:(OI)(CI)F" for owner in owners]
        run(Command([system / "icacls.exe", folder, "/inheritance:r", "/grant:r", *grants]))
    except WoaError:
        folder.rmdir()
        raise


def _python() -> Path:
    """`woa` and `python -m woa` may know it by different names, which must not change a build."""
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
