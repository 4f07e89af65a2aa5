"""Chooses the backend for a project."""

from woa.python.build.backends.backend import Backend
from woa.python.build.backends.hatchling import Hatchling
from woa.python.build.backends.meson_python import MesonPython
from woa.python.build.backends.rust import Rust
from woa.python.build.backends.scikit_build_core import ScikitBuildCore
from woa.python.build.backends.setuptools import Setuptools
from woa.python.build.sdist import Sdist

# The last one fits any project.
_BACKENDS: tuple[Backend, ...] = (
    Rust(),
    MesonPython(),
    ScikitBuildCore(),
    Hatchling(),
    Setuptools(),
)


def backend_for(source: Sdist) -> Backend:
    return next(backend for backend in _BACKENDS if backend.fits(source))
