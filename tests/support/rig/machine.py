"""An x64 Windows machine under Wine, with junctions, on which woa runs as a Windows program."""

import compileall
import os
import shutil
import subprocess
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from tests.support.cache import CACHE
from tests.support.cli import Outcome, checked
from tests.support.rig.bazel import SYSTEM_BAZELRC
from tests.support.rig.parts import HERE, cached_part, link_tree
from tests.support.rig.wine import wine_programs
from tests.support.wine import windows_python, windows_site_packages
from woa.bundle.kit import own_wheel
from woa.system.files import remove, write_file
from woa.system.process import Command, run

# A space and letters outside ASCII, which break many of the tools that woa drives.
USER = "José García"
PROFILE = PureWindowsPath(r"C:\users", USER)
PYTHON = PROFILE / "Python311/python.exe"
HOME = PureWindowsPath(r"C:\woa")
_SECONDS_FOR_A_PROGRAM = 1800


class Machine:
    """Paths that its methods take are Windows paths, and `path` gives Linux's name for one."""

    def __init__(self, prefix):
        self._prefix = prefix
        self._wine = wine_programs()
        self._on_path = []

    def path(self, windows_path):
        return self._prefix.joinpath("drive_c", *PureWindowsPath(windows_path).parts[1:])

    def windows_path(self, path):
        return PureWindowsPath("C:/", path.relative_to(self._prefix / "drive_c"))

    def add(self, folder, place):
        """Puts a cached folder on the machine."""
        link_tree(folder, self.path(place))

    def add_to_path(self, folder):
        self._on_path.append(str(folder))

    def add_python(self, place):
        """CPython as python.org lays it out, with its DLLs beside it."""
        self.add(windows_python(), place)
        for dll in windows_python().glob("Library/bin/*.dll"):
            if not (self.path(place) / dll.name).exists():
                (self.path(place) / dll.name).hardlink_to(dll)

    def install_woa(self):
        self.add_python(PYTHON.parent)
        site = PYTHON.parent / "Lib/site-packages"
        # woa's own pip must not be laid over another version of it.
        for present in self.path(site).iterdir():
            remove(present)
        self.add(windows_site_packages(), site)
        with zipfile.ZipFile(own_wheel(self._prefix)) as wheel:
            wheel.extractall(self.path(site))
        compileall.compile_dir(self.path(site / "woa"), quiet=1)

    def command(self, *argv, cwd=PROFILE, env=None):
        variables = self._variables() | {name: str(value) for name, value in (env or {}).items()}
        return Command([self._wine / "wine64", *argv], self.path(cwd), variables)

    def run(self, *argv, code=0, **options):
        """Runs a program, and asserts its exit code unless that is None."""
        command = self.command(*argv, **options)
        result = run(command, capture=True, timeout=_SECONDS_FOR_A_PROGRAM, check=False)
        return checked(Outcome(result.returncode, result.text, result.output), code)

    def python(self, *arguments, **options):
        return self.run(PYTHON, *arguments, **options)

    def woa(self, *arguments, **options):
        return self.python("-m", "woa", *arguments, **options)

    def stop_woa_at(self, marker, how, *arguments, **options):
        """Runs woa until the file `marker` appears, and ends it by "ctrl-c" or "kill"."""
        shutil.copy(HERE / "console.py", self.path(PROFILE))
        woa = (PYTHON, "-m", "woa", *arguments)
        return self.python(PROFILE / "console.py", how, marker, *woa, **options)

    def boot(self):
        """Wine's services keep the streams of the program that starts them, so it gets none."""
        self._quietly("wineserver", "--persistent")
        self._quietly("wine64", "winecfg", "-v", "win10")

    def stop(self):
        """Ends every program, Bazel's server among them."""
        self._quietly("wineserver", "--kill", check=False)
        self._quietly("wineserver", "--wait")

    def _quietly(self, program, *arguments, check=True):
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        argv = [self._wine / program, *arguments]
        subprocess.run(argv, env=self._variables(), check=check, **streams)

    def _variables(self):
        return {
            "PATH": os.defpath,
            "USER": USER,
            "PIP_NO_INDEX": "1",
            "LC_ALL": "C.UTF-8",
            "WINEPREFIX": str(self._prefix),
            "WINELOADER": str(self._wine / "wine64"),
            "WINESERVER": str(self._wine / "wineserver"),
            "WINEPATH": ";".join(self._on_path),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
        }


@contextmanager
def fresh_machine():
    """A running machine with Python and woa below PROFILE, and nothing else."""
    template = cached_part("windows", _first_boot, "machine.py", "wine.py")
    # In the cache, as hard links cannot leave its disk.
    prefix = Path(tempfile.mkdtemp(prefix="machine-", dir=CACHE))
    machine = Machine(prefix)
    try:
        for name in ("drive_c", "dosdevices"):
            link_tree(template / name, prefix / name)
        for file in [*template.glob("*.reg"), template / ".update-timestamp"]:
            shutil.copy(file, prefix)
        machine.install_woa()
        machine.boot()
        yield machine
    finally:
        machine.stop()
        remove(prefix)


def _first_boot(prefix):
    machine = Machine(prefix)
    try:
        machine.boot()
    finally:
        machine.stop()
    write_file(machine.path(r"C:\ProgramData\bazel.bazelrc"), SYSTEM_BAZELRC)
    # A later Wine, or another shim, need not set Windows up again.
    write_file(prefix / ".update-timestamp", "disable\n")
