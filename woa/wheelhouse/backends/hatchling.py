"""hatchling, whose build hooks compile with setuptools: hatch-mypyc, or a project's own."""

from woa.wheelhouse.backends.backend import Pretence
from woa.wheelhouse.backends.setuptools import Setuptools
from woa.wheelhouse.sdist import Sdist


class Hatchling(Setuptools):
    def fits(self, source: Sdist) -> bool:
        return source.backend == "hatchling.build"

    def needs_cxx(self, source: Sdist) -> bool:
        return not source.languages <= {".c"}

    def pretence(self, source: Sdist) -> Pretence:
        # On any other system hatch-mypyc collects *.so, and packs a wheel without the extensions.
        return Pretence(project=True, windows=["hatch_mypyc.plugin"])
