"""Makes this machine's Python describe the target's Python to build tools.

A .pth file imports this, so that it reaches every Python that the build starts, Meson's probe too.
"""

import importlib
import json
import os
import sysconfig
from typing import Any


def _disguise(target: dict[str, Any]) -> None:
    real_paths = sysconfig.get_paths

    def get_paths(*arguments: Any, **options: Any) -> dict[str, str]:
        headers = {"include": target["include"], "platinclude": target["include"]}
        return real_paths(*arguments, **options) | headers

    sysconfig.get_config_vars().update(target["variables"])
    vars(sysconfig).update(
        get_paths=get_paths,
        get_platform=lambda: target["platform"],
        get_python_version=lambda: target["version"],
    )
    importlib.import_module("woa_tools").watch(target)


# uv must see the real Python when it installs the build's requirements.
if "WOA_TARGET_PYTHON" in os.environ:
    _disguise(json.loads(os.environ["WOA_TARGET_PYTHON"]))
