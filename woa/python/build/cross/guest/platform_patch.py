"""Tells a project's build scripts, and chosen modules of its backend, that they run on the target.

They choose sources and requirements by it. Everything else must see the truth in order to work.
"""

import os
import platform
import sys
from collections import namedtuple
from collections.abc import Callable
from types import ModuleType
from typing import Any

_VersionInfo = namedtuple("_VersionInfo", "major minor micro releaselevel serial")
_WindowsVersion = namedtuple("_WindowsVersion", "major minor build platform service_pack")

Caller = Callable[[dict[str, Any]], bool]


def install(target: dict[str, Any], view: dict[str, Any], folder: str) -> None:
    """`view` has the fields of a TargetView, and `folder` is the project's."""
    project = os.path.realpath(folder) + os.sep

    def sees_windows(caller: dict[str, Any]) -> bool:
        file = caller.get("__file__") or ""
        in_project = view["project"] and (file.startswith(project) or file == "setup.py")
        return bool(in_project or caller.get("__name__") in view["windows"])

    def sees_version(caller: dict[str, Any]) -> bool:
        return caller.get("__name__") in view["version"] or sees_windows(caller)

    minor = int(target["version"].split(".")[1])
    release = f"3.{minor}.0"
    _answer(os, name=(sees_windows, "nt"))
    _answer(
        sys,
        platform=(sees_windows, "win32"),
        getwindowsversion=(sees_windows, lambda: _WindowsVersion(10, 0, 22000, 2, "")),
        # Scripts look for "64 bit" in this, as only Windows' Python says it.
        version=(sees_windows, f"{release} (main) [Clang 64 bit ({target['machine']})]"),
        version_info=(sees_version, _VersionInfo(3, minor, 0, "final", 0)),
        hexversion=(sees_version, 0x030000F0 | minor << 16),
    )
    _answer(
        platform,
        system=(sees_windows, lambda: "Windows"),
        machine=(sees_windows, lambda: target["machine"]),
        python_version=(sees_windows, lambda: release),
        python_version_tuple=(sees_windows, lambda: tuple(release.split("."))),
    )


def _answer(module: ModuleType, **answers: tuple[Caller, object]) -> None:
    def attribute(self: ModuleType, name: str) -> object:
        if name in answers and answers[name][0](sys._getframe(1).f_globals):
            return answers[name][1]
        return ModuleType.__getattribute__(self, name)

    module.__class__ = type("module", (ModuleType,), {"__getattribute__": attribute})
