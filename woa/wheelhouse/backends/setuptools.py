"""setuptools, and any other backend that takes its compiler from sysconfig."""

from woa.wheelhouse.backends.backend import Backend
from woa.wheelhouse.compilers import Compilers
from woa.wheelhouse.quirks import CrossSettings
from woa.wheelhouse.sdist import Sdist


class Setuptools(Backend):
    def fits(self, source: Sdist) -> bool:
        return True

    def compiles(self, source: Sdist) -> bool:
        return bool(source.languages)

    def needs_cxx(self, source: Sdist) -> bool:
        return source.languages != {".c"}

    def config_settings(
        self, source: Sdist, compilers: Compilers, settings: CrossSettings, jobs: int
    ) -> None:
        """No settings: the build's Python describes the compilers."""
