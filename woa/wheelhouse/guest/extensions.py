"""Sets setuptools up to compile extensions for Windows, whatever machine it runs on."""

import importlib
import os
import platform
import re
import sys
from collections import namedtuple
from pathlib import Path
from types import ModuleType
from typing import Any

_VersionInfo = namedtuple("_VersionInfo", "major minor micro releaselevel serial")
_WindowsVersion = namedtuple("_WindowsVersion", "major minor build platform service_pack")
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
    _show_windows_to_the_project(target)


def for_clang(options: list[str]) -> list[str]:
    def translate(option: str) -> str:
        for pattern, replacement in _MSVC_OPTIONS:
            if (found := re.fullmatch(pattern, option)) and not os.path.exists(option):
                return found.expand(replacement)
        return option

    return list(filter(None, map(translate, options)))


def _use_cross_compiler(target: dict[str, Any]) -> None:
    command = importlib.import_module("distutils.command.build_ext").build_ext
    real_build = command.build_extension

    def build_extension(self: Any, extension: Any) -> None:
        extension.extra_compile_args = for_clang(extension.extra_compile_args or [])
        extension.extra_link_args = for_clang(extension.extra_link_args or [])
        real_build(self, extension)

    command.build_extension = build_extension
    # On Windows this would add the library of the Python that runs the build.
    command.get_libraries = lambda _, extension: extension.libraries
    settings = importlib.import_module("distutils.sysconfig")
    settings.get_config_vars().update(target["variables"])
    vars(settings)["get_python_inc"] = lambda *_, **__: target["include"]


def _show_windows_to_the_project(target: dict[str, Any]) -> None:
    """A setup.py chooses sources and requirements by these. setuptools must see the truth."""
    minor = int(target["version"].split(".")[1])
    _answer_the_project(os, name="nt")
    _answer_the_project(
        sys,
        platform="win32",
        version_info=_VersionInfo(3, minor, 0, "final", 0),
        hexversion=0x030000F0 | minor << 16,
        getwindowsversion=lambda: _WindowsVersion(10, 0, 22000, 2, ""),
    )
    _answer_the_project(platform, system=lambda: "Windows", machine=lambda: target["machine"])


def _answer_the_project(module: ModuleType, **answers: object) -> None:
    project = str(Path.cwd()) + os.sep

    def attribute(self: ModuleType, name: str) -> object:
        if name in answers:
            caller = sys._getframe(1).f_globals.get("__file__") or ""
            if caller.startswith(project) or caller == "setup.py":
                return answers[name]
        return ModuleType.__getattribute__(self, name)

    module.__class__ = type("module", (ModuleType,), {"__getattribute__": attribute})
