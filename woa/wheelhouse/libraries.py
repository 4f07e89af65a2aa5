"""C libraries that `woa build` has installed: offered to a build, and put into its wheel."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from woa.errors import UsageError
from woa.formats.pe import DamagedBinary, imports_of, machine_of
from woa.system.files import write_file
from woa.system.process import Command, run
from woa.wheelhouse.extensions import imported_dlls
from woa.wheelhouse.target import PythonTarget

_PREFIX = re.compile(rb"(?m)^prefix\s*=\s*(\S.*?)\s*$")


@dataclass(frozen=True)
class Libraries:
    prefixes: tuple[Path, ...] = ()

    @classmethod
    def checked(cls, folders: Sequence[Path], target: PythonTarget) -> "Libraries":
        fix = "Give --library the folder that 'woa build -o DIR' installed a library into."
        for folder in folders:
            if not ((folder / "include").is_dir() or (folder / "lib").is_dir()):
                raise UsageError("bad-library", f"{folder} has neither include nor lib", fix)
        libraries = cls(tuple(folder.absolute() for folder in folders))
        for dll in libraries.dlls:
            try:
                machine = machine_of(dll)
            except DamagedBinary as error:
                raise UsageError("bad-library", f"{dll} is damaged: {error}", fix) from error
            if machine != target.machine.name:
                raise UsageError(
                    "bad-library",
                    f"{dll} is for {machine or 'no Windows machine'}, not for {target.platform}",
                    f'Build the library with target = "{target.machine.name}".',
                )
        return libraries

    def folders(self, *names: str) -> list[Path]:
        """The folders of these names that exist, library by library."""
        return [top / name for top in self.prefixes for name in names if (top / name).is_dir()]

    @property
    def dlls(self) -> list[Path]:
        files = (file for folder in self.folders("bin", "lib") for file in sorted(folder.iterdir()))
        return [file for file in files if file.suffix.lower() == ".dll"]

    def write_pkg_config(self, folder: Path) -> None:
        """Copy their .pc files, which name the prefix that they were configured with."""
        for found in reversed(self.folders("lib/pkgconfig", "share/pkgconfig")):
            for file in found.glob("*.pc"):
                write_file(folder / file.name, _relocated(file.read_bytes(), found.parents[1]))

    def add_dlls(self, wheel: Path, folder: Path, log: Path) -> Path:
        """The wheel with the DLLs that it needs, written to `folder` if there are any."""
        offered = {dll.name.lower() for dll in self.dlls}
        needed = imported_dlls(wheel) if offered else set()
        if not needed & offered:
            return wheel
        # The rest is Windows' own, or else the audit names it.
        others = needed.union(*(map(str.lower, imports_of(dll)) for dll in self.dlls)) - offered
        options = ["--analyze-existing", "--analyze-existing-exes", "--ignore-existing"]
        options += [f"--exclude={name}" for name in sorted(others)]
        places = os.pathsep.join(map(str, self.folders("bin", "lib")))
        argv = [sys.executable, "-P", "-m", "delvewheel", "repair", *options, "-w", str(folder)]
        run(Command([*argv, wheel], env={**os.environ, "PATH": places}), log=log)
        return folder / wheel.name


def _relocated(text: bytes, prefix: Path) -> bytes:
    new = re.sub(rb"""([ '"#])""", rb"\\\1", os.fsencode(prefix.as_posix()))
    if old := _PREFIX.search(text):
        start = rb"(?:(?<=[=\s])|(?<=-[IL]))" + re.escape(old[1]) + rb"(?=[/\s]|$)"
        return re.sub(start, lambda _: new, text)
    return text
