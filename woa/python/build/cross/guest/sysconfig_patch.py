"""Makes this machine's Python describe the target's Python to build tools."""

import sysconfig
from typing import Any


def install(target: dict[str, Any]) -> None:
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
