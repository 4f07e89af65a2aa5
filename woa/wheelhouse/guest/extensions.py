"""Sets setuptools up to compile extensions for Windows, whatever machine it runs on."""

import importlib
import importlib.util
import os
import re
from typing import Any

# Many a setup.py names these whatever it builds for. They hold this machine's libraries.
_HOST_FOLDER = re.compile(r"/(usr(/local)?|opt/(homebrew|local))/(include|lib(64)?)(/|$)")
# What a setup.py hands to MSVC. Its other options tune warnings, exceptions and optimisation.
_MSVC_OPTIONS = (
    (r"/([DIU].+)", r"-\1"),
    (r"/std:c\+\+latest", "-std=c++23"),
    (r"/std:(c.+)", r"-std=\1"),
    (r"(?i)/libpath:(.+)", r"-L\1"),
    (r"(?i)(\w+)\.lib", r"-l\1"),
    (r"/[A-Za-z?][\w:,=+.-]*", ""),
)


def prepare(target: dict[str, Any]) -> None:
    importlib.import_module("setuptools")
    _use_cross_compiler(target)
    own = "setuptools.command.bdist_wheel"
    _tag_for(target, own if importlib.util.find_spec(own) else "wheel.bdist_wheel")


def for_clang(options: list[str]) -> list[str]:
    def translate(option: str) -> str:
        for pattern, replacement in _MSVC_OPTIONS:
            if (found := re.fullmatch(pattern, option)) and not os.path.exists(option):
                return found.expand(replacement)
        return option

    return list(filter(None, map(translate, options)))


def _without_host(folders: list[str] | None) -> list[str]:
    return [folder for folder in folders or () if not _HOST_FOLDER.match(str(folder))]


def _use_cross_compiler(target: dict[str, Any]) -> None:
    command = importlib.import_module("distutils.command.build_ext").build_ext
    real_build = command.build_extension

    def build_extension(self: Any, extension: Any) -> None:
        extension.extra_compile_args = for_clang(extension.extra_compile_args or [])
        extension.extra_link_args = for_clang(extension.extra_link_args or [])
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
            return self.py_limited_api, "abi3", platform
        return target["interpreter"], target["abi"], platform

    command.get_tag = get_tag
