"""Adapts build tools that take the target for the Python that runs them.

Each is changed when it is imported, which may be in any Python that the build starts.
"""

import importlib
import importlib.util
import sys
from types import SimpleNamespace
from typing import Any


def install(target: dict[str, Any], with_setuptools: bool) -> None:
    waiting = {
        "mypyc.build": _adapt_mypyc,
        "mesonbuild.dependencies.python": _adapt_meson,
        "mesonbuild.modules.python": _adapt_meson_suffix,
        "mesonpy": _adapt_meson_python,
    }
    if with_setuptools:
        waiting["setuptools"] = _adapt_setuptools

    class Finder:
        def find_spec(self, name: str, *_: object) -> Any:
            if name not in waiting:
                return None
            adapt = waiting.pop(name)
            spec: Any = importlib.util.find_spec(name)
            waiting[name] = adapt  # A caller may only be asking whether the module is there.
            if spec is None:
                return None
            run = spec.loader.exec_module

            def exec_module(module: Any) -> None:
                run(module)
                adapt(module, target)

            spec.loader.exec_module = exec_module
            return spec

    sys.meta_path.insert(0, Finder())


def _adapt_setuptools(module: Any, target: dict[str, Any]) -> None:
    importlib.import_module("woa_setuptools_patch").install(target)


def _adapt_meson(module: Any, target: dict[str, Any]) -> None:
    """For the stable ABI it would look for this machine's python3.lib. The link has woa's."""
    for value in vars(module).values():
        if isinstance(value, type) and "find_libpy_windows" in vars(value):
            value.find_libpy_windows = lambda *_, **__: None  # type: ignore[attr-defined]


def _adapt_meson_suffix(module: Any, target: dict[str, Any]) -> None:
    """Meson would name an extension of the stable ABI as this machine's Python does."""
    real = module.PythonInstallation.__init__

    def initialise(self: Any, *arguments: Any, **options: Any) -> None:
        real(self, *arguments, **options)
        self.limited_api_suffix = ".pyd"

    module.PythonInstallation.__init__ = initialise


def _adapt_meson_python(module: Any, target: dict[str, Any]) -> None:
    """meson-python goes by its own Python's version in whether there is an abi3t."""
    if target["abi"].endswith("t"):
        version = tuple(map(int, target["version"].split(".")))
        module.sys = SimpleNamespace(**vars(sys) | {"version_info": version})


def _adapt_mypyc(module: Any, target: dict[str, Any]) -> None:
    real = module.mypycify
    running = f"3.{sys.version_info[1]}{'t' if 't' in getattr(sys, 'abiflags', '') else ''}"

    def mypycify(paths: list[str], *arguments: Any, **options: Any) -> Any:
        if running != target["name"]:
            sys.exit(
                f"error: mypyc writes C for the Python that runs it, {running}, "
                f"not for {target['name']}"
            )
        _adapt_setuptools(module, target)
        # mypyc leaves out the branches that mypy takes to be for another platform.
        return real([*paths, "--platform=win32"], *arguments, **options)

    module.mypycify = mypycify
