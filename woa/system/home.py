"""WOA_HOME, and the place of everything in it."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path, PurePath

from woa.errors import UsageError, WoaError
from woa.system.process import Command, run


class _Folder:
    """An attribute of Home that is a folder below its root."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, home: "Home", owner: type) -> PurePath:
        return home.root / self.name


@dataclass(frozen=True)
class Home:
    """A WOA_HOME, this machine's or another's. Its folders' names are part of the stored format."""

    root: PurePath

    # The store
    downloads = _Folder("downloads")
    hashes = _Folder("hashes")
    tools = _Folder("tools")
    msys2_packages = _Folder("msys2-packages")
    mirrors = _Folder("git")
    # What woa makes once for all recipes
    built = _Folder("built")
    toolchains = _Folder("cross")
    launchers = _Folder("launchers")
    emulator = _Folder("emulator")
    wheels = _Folder("wheels")
    wheelhouse = _Folder("wheelhouse")
    python = _Folder("python")
    ccache = _Folder("ccache")
    # Builds
    workspaces = _Folder("work")
    patched = _Folder("patched")
    delivered = _Folder("delivered")
    repository_cache = _Folder("repository-cache")
    # Short, as cl.exe cannot write past 260 characters whatever Windows allows.
    bazel_outputs = _Folder("b")
    # Work in progress
    locks = _Folder("locks")
    temp = _Folder("tmp")
    remote_runs = _Folder("remote")
    bundle_import = _Folder(".import")
    # Where bootstrap.ps1 installs woa itself
    venv = _Folder("venv")

    def __str__(self) -> str:
        return str(self.root)

    def create(self) -> Path:
        """Make the root. Call this before writing anything below it."""
        folder = Path(self.root)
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

    def lock_file(self, name: str) -> Path:
        """The file to lock for `name`. This creates the home."""
        self.create()
        return Path(self.locks, f"{name}.lock")


def this_home() -> Home:
    if setting := os.environ.get("WOA_HOME", "").strip().strip('"'):
        return Home(Path(os.path.abspath(os.path.expanduser(setting))))
    if sys.platform == "win32":
        return Home(Path(os.environ.get("SYSTEMDRIVE", "C:") + "\\woa"))
    cache = "~/Library/Caches"
    if sys.platform != "darwin":
        cache = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    if (cache := os.path.expanduser(cache)).startswith("~"):
        fix = "Set WOA_HOME to a folder that you can write."
        raise UsageError("no-home", "this account has no home folder", fix)
    return Home(Path(os.path.abspath(cache), "woa"))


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
