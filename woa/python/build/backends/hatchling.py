"""hatchling, whose build hooks compile with setuptools: hatch-mypyc, or a project's own."""

from woa.python.build.backends.backend import TargetView
from woa.python.build.backends.setuptools import Setuptools
from woa.python.build.sdist import Sdist


class Hatchling(Setuptools):
    def fits(self, source: Sdist) -> bool:
        return source.backend == "hatchling.build"

    def needs_cxx(self, source: Sdist) -> bool:
        return not source.languages <= {".c"}

    def target_view(self, source: Sdist) -> TargetView:
        # On any other system hatch-mypyc collects *.so, and packs a wheel without the extensions.
        return TargetView(project=True, windows=["hatch_mypyc.plugin"])
