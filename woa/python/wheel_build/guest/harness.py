"""Loaded by each Python of a test command, from the environment's site-packages."""

import faulthandler
import os
import sys
import time
from importlib.machinery import ModuleSpec, PathFinder


class InstalledFirst:
    """Finds the wheel's packages in the environment, though their sources be on sys.path.

    pytest puts the project there when its tests are a package.
    """

    names = frozenset(os.environ.get("WOA_TEST_PACKAGES", "").split())

    @classmethod
    def find_spec(cls, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in cls.names:
            return None
        return PathFinder.find_spec(name, [os.path.dirname(__file__)])


def show_where_it_hangs(deadline: float) -> None:
    # A copy of standard error, as pytest is about to capture the original.
    if sys.stderr and deadline > time.time():
        faulthandler.dump_traceback_later(deadline - time.time(), file=os.dup(2))


sys.meta_path.insert(sys.meta_path.index(PathFinder), InstalledFirst)
show_where_it_hangs(float(os.environ.get("WOA_TEST_DEADLINE", 0)))
