"""Chooses the backend for a project."""

from woa.wheelhouse.backends.backend import Backend
from woa.wheelhouse.backends.hatchling import Hatchling
from woa.wheelhouse.backends.meson_python import MesonPython
from woa.wheelhouse.backends.rust import Rust
from woa.wheelhouse.backends.scikit_build_core import ScikitBuildCore
from woa.wheelhouse.backends.setuptools import Setuptools
from woa.wheelhouse.sdist import Sdist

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
