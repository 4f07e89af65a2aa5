"""Sets setuptools up to compile extensions for Windows, whatever machine it runs on."""

import importlib
import importlib.util
import os
import re
import sys
from typing import Any

# Many a setup.py names these whatever it builds for. They hold this machine's libraries.
_HOST_FOLDER = re.compile(r"/(usr(/local)?|opt/(homebrew|local))/(include|lib(64)?)(/|$)")


def install(target: dict[str, Any]) -> None:
    importlib.import_module("setuptools")
    _use_cross_compiler(target)
    importlib.import_module("woa_parallel").install(int(os.environ.get("WOA_JOBS", "1")))
    own = "setuptools.command.bdist_wheel"
    _tag_for(target, own if importlib.util.find_spec(own) else "wheel.bdist_wheel")


def _without_host(folders: list[str] | None) -> list[str]:
    return [folder for folder in folders or () if not _HOST_FOLDER.match(str(folder))]


def _use_cross_compiler(target: dict[str, Any]) -> None:
    command = importlib.import_module("distutils.command.build_ext").build_ext
    real_build = command.build_extension

    def build_extension(self: Any, extension: Any) -> None:
        # woa looks for this line in the log, and setuptools leaves it out when it is quiet.
        sys.stdout.write(f"building '{extension.name}' extension\n")
        # Only setuptools' class for MSVC passes these on.
        names = extension.export_symbols or ()
        exports = [f"/EXPORT:{name}" for name in names if not name.startswith("PyInit")]
        extension.extra_link_args = [*(extension.extra_link_args or ()), *exports]
        extension.include_dirs = _without_host(extension.include_dirs)
        extension.library_dirs = _without_host(extension.library_dirs)
        real_build(self, extension)

    command.build_extension = build_extension
    # On Windows this would add the library of the Python that runs the build.
    command.get_libraries = lambda _, extension: extension.libraries
    settings = importlib.import_module("distutils.sysconfig")
    settings.get_config_vars().update(target["variables"])
    vars(settings)["get_python_inc"] = lambda *_, **__: target["include"]


def _tag_for(target: dict[str, Any], module: str) -> None:
    """bdist_wheel would refuse a tag that does not install on the Python that runs it."""
    try:
        command = importlib.import_module(module).bdist_wheel
    except ImportError:
        return
    real_tag = command.get_tag

    def get_tag(self: Any) -> Any:
        if self.root_is_pure:
            return real_tag(self)
        platform = target["platform"].replace("-", "_")
        if self.py_limited_api:
            abi = "abi3.abi3t" if target["abi"].endswith("t") else "abi3"
            return self.py_limited_api, abi, platform
        return target["interpreter"], target["abi"], platform

    command.get_tag = get_tag
