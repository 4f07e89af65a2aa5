"""Sets up each Python that a cross build starts, Meson's probe too. A .pth file imports this.

The hooks of the backend and the project's own commands also see the target's platform. Installers
see this machine, whose packages are the ones that can be imported here.
"""

import json
import os
import sys
from importlib import import_module
from itertools import pairwise


def _is_installer(words: list[str]) -> bool:
    program = os.path.basename(words[1]) if words[1:] else ""
    asked_by_uv = "-c" in words and "get_interpreter_info" in words[-1]
    runs_module = ("-m", "pip") in pairwise(words)
    return program in ("pip", "pip3", "pip.exe", "pip3.exe") or runs_module or asked_by_uv


def _set_up() -> None:
    project = os.environ.get("WOA_COMMAND_PROJECT")
    if project and _is_installer(sys.orig_argv):
        for name in ("WOA_TARGET_PYTHON", "CC", "CXX", "AR", "RANLIB", "CMAKE_TOOLCHAIN_FILE"):
            os.environ.pop(name, None)
        return
    target = json.loads(os.environ["WOA_TARGET_PYTHON"])
    view = json.loads(os.environ.pop("WOA_TARGET_VIEW", "{}"))
    if project:
        windows = ["__main__"] if sys.argv[0] == "-c" else []
        view = {"project": True, "windows": windows, "version": []}
    import_module("woa_sysconfig_patch").install(target)
    import_module("woa_tool_patches").install(target, view.get("setuptools", False))
    if view:
        import_module("woa_platform_patch").install(target, view, project or os.getcwd())
    if log := os.environ.get("WOA_READ_LOG"):
        import_module("woa_read_log").install(log)


# uv must see the real Python when it installs the build's requirements.
if "WOA_TARGET_PYTHON" in os.environ:
    _set_up()
