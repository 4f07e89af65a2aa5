"""C libraries that `woa build` has installed: the options that find them, and their DLLs."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from woa.errors import UsageError
from woa.formats.pe import DamagedBinary, imports_of, machine_of
from woa.system.files import write_file
from woa.system.process import Command, run
from woa.toolchain.targets import Target

_PREFIX = re.compile(rb"(?m)^prefix\s*=\s*(\S.*?)\s*$")


@dataclass(frozen=True)
class Libraries:
    prefixes: tuple[PurePath, ...] = ()

    @classmethod
    def checked(cls, folders: Sequence[Path], machine: Target) -> "Libraries":
        fix = "Give --library the folder that 'woa build -o DIR' installed a library into."
        for folder in folders:
            if not ((folder / "include").is_dir() or (folder / "lib").is_dir()):
                raise UsageError("bad-library", f"{folder} has neither include nor lib", fix)
        libraries = cls(tuple(folder.absolute() for folder in folders))
        for dll in libraries.dlls:
            try:
                found = machine_of(dll)
            except DamagedBinary as error:
                raise UsageError("bad-library", f"{dll} is damaged: {error}", fix) from error
            if found != machine.name:
                raise UsageError(
                    "bad-library",
                    f"{dll} is for {found or 'no Windows machine'}, not for {machine.name}",
                    f'Build the library with target = "windows-{machine.name}".',
                )
        return libraries

    def folders(self, *names: str) -> list[Path]:
        """The folders of these names that exist, library by library."""
        return list(filter(Path.is_dir, (Path(top, it) for top in self.prefixes for it in names)))

    @property
    def dlls(self) -> list[Path]:
        files = (file for folder in self.folders("bin", "lib") for file in sorted(folder.iterdir()))
        return [file for file in files if file.suffix.lower() == ".dll"]

    @property
    def compile_options(self) -> list[str]:
        # A system folder comes after the project's own, which may have a copy of the library.
        return [f"-isystem{top.as_posix()}/include" for top in self.prefixes]

    @property
    def link_options(self) -> list[str]:
        return [f"-L{top.as_posix()}/lib" for top in self.prefixes]

    def msvc_variables(self, pkg_config: Path) -> dict[str, str]:
        """What a native build goes by. `pkg_config` is the folder of `write_pkg_config`."""
        lists: dict[str, Sequence[PurePath]] = {
            "INCLUDE": self.folders("include"),
            "LIB": self.folders("lib"),
            "CMAKE_PREFIX_PATH": self.prefixes,
            "PKG_CONFIG_PATH": [pkg_config] if self.prefixes else [],
        }
        return {name: os.pathsep.join(map(str, paths)) for name, paths in lists.items() if paths}

    def write_pkg_config(self, folder: Path) -> None:
        """Copy their .pc files, which name the prefix that they were configured with."""
        for found in reversed(self.folders("lib/pkgconfig", "share/pkgconfig")):
            for file in found.glob("*.pc"):
                write_file(folder / file.name, _relocated(file.read_bytes(), found.parents[1]))

    def add_dlls(self, wheel: Path, folder: Path, log: Path) -> Path:
        """The wheel with the DLLs that it needs, written to `folder` if there are any."""
        from woa.wheels.linking import imported_dlls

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
