"""Where WOA_HOME is. It imports little, for `woa cc`."""

import os
import sys


def home_folder() -> str | None:
    """The absolute path, or None if nothing sets it and the account has no home folder."""
    if setting := os.environ.get("WOA_HOME", "").strip().strip('"'):
        return os.path.abspath(os.path.expanduser(setting))
    if sys.platform == "win32":
        return os.environ.get("SYSTEMDRIVE", "C:") + "\\woa"
    cache = "~/Library/Caches"
    if sys.platform != "darwin":
        cache = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    if (cache := os.path.expanduser(cache)).startswith("~"):
        return None
    return os.path.join(os.path.abspath(cache), "woa")
