"""A venv's paths and pip's command lines, for any machine's Python."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath

from woa.system.process import Argv


@dataclass(frozen=True)
class Venv:
    """A virtual environment, which may be another machine's or may not exist yet."""

    root: PurePath
    is_windows: bool

    @property
    def python(self) -> PurePath:
        return self.root / ("Scripts/python.exe" if self.is_windows else "bin/python")

    def site_packages(self, version: str) -> PurePath:
        library = "Lib" if self.is_windows else f"lib/python{version}"
        return self.root / library / "site-packages"


def pip(python: Argv, verb: str, *arguments: str | PurePath) -> Argv:
    """A pip command that asks nothing."""
    return [*python, "-m", "pip", verb, "--disable-pip-version-check", "--no-input", *arguments]


def pip_install(python: Argv, *arguments: str | PurePath) -> Argv:
    """A pip install command. It prefers an older wheel to a newer source archive."""
    return pip(python, "install", "--prefer-binary", *arguments)


def index_options(find_links: Iterable[PurePath], offline: bool) -> Argv:
    """The options that say where pip looks for packages."""
    options: list[str | PurePath] = []
    for folder in find_links:
        options += ["--find-links", folder]
    if offline:
        options.append("--no-index")
    return options
