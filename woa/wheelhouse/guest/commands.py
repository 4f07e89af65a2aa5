"""Sets up each Python that a project's own command starts, such as that of before-build.

The project's scripts see the target, as its setup.py does. Installers see this machine, whose
packages are the ones that can be imported here.
"""

import importlib
import json
import os
import sys
from itertools import pairwise


def _is_installer(words: list[str]) -> bool:
    program = os.path.basename(words[1]) if words[1:] else ""
    asked_by_uv = "-c" in words and "get_interpreter_info" in words[-1]
    runs_module = ("-m", "pip") in pairwise(words)
    return program in ("pip", "pip3", "pip.exe", "pip3.exe") or runs_module or asked_by_uv


def _set_up(project: str) -> None:
    if _is_installer(sys.orig_argv):
        for name in ("WOA_TARGET_PYTHON", "CC", "CXX", "AR", "RANLIB", "CMAKE_TOOLCHAIN_FILE"):
            os.environ.pop(name, None)
        return
    told = {"project": True, "windows": ["__main__"] if sys.argv[0] == "-c" else [], "version": []}
    here, target = os.getcwd(), json.loads(os.environ["WOA_TARGET_PYTHON"])
    # The project is taken to be the current folder.
    os.chdir(project)
    importlib.import_module("woa_pretence").pretend(target, told)
    os.chdir(here)


if "WOA_COMMAND_PROJECT" in os.environ and "WOA_TARGET_PYTHON" in os.environ:
    _set_up(os.environ["WOA_COMMAND_PROJECT"])
