"""What a cross build asks of a kind of build backend."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Protocol

from woa.python.build.cross.compilers import Compilers
from woa.python.build.quirks import Settings
from woa.python.build.sdist import Sdist


@dataclass(frozen=True)
class TargetView:
    """Who is told of the target, in the process that runs the backend's hooks.

    The modules in `windows` see its system, machine and version, as do the project's own files
    under `project`. Those in `version` see only its version of Python.
    """

    project: bool = False
    windows: Sequence[str] = ()
    version: Sequence[str] = ()
    setuptools: bool = False


@dataclass(frozen=True)
class Configuration:
    """How the compilers reach a backend. The user's values of a setting follow those here."""

    config_settings: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=dict)


class Backend(Protocol):
    """A build backend, or a family of them."""

    def fits(self, source: Sdist) -> bool:
        """Whether this builds the project."""

    def check(self, source: Sdist) -> None:
        """Raise, before anything is fetched, if the project cannot be cross-built."""
        return

    def compiles(self, source: Sdist) -> bool:
        """Whether the build is sure to need a compiler. If not, it is first tried without one."""
        return True

    def needs_cxx(self, source: Sdist) -> bool:
        """Whether the build may link C++, whose runtime takes minutes to prepare."""
        return True

    def target_view(self, source: Sdist) -> TargetView:
        return TargetView()

    def fixed_options(self, compilers: Compilers) -> Sequence[str | PurePath]:
        """Options that the compilers' wrappers add themselves, whatever the project sets."""
        return ()

    def configure(self, compilers: Compilers, settings: Settings, jobs: int) -> Configuration:
        """The settings and variables for its hooks. Files that they name go in the work folder."""
        return Configuration()

    @property
    def probes_compiler(self) -> bool:
        """Whether it tries the compiler out even for a project that has nothing to compile."""
        return True

    def attempted_extensions(self, log: Path) -> list[str]:
        """Those that it started on, if it can leave one out and still succeed."""
        return []
