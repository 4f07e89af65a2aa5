"""Ends a process by becoming another program. It imports little, for the compiler's wrappers."""

import os
import sys


def hand_over(argv: list[str]) -> int:
    """Become the program. Windows cannot, so there it runs as a child, whose code is returned."""
    if sys.platform == "win32":
        from woa.system.process import Command, run

        return run(Command(argv), attached=True, check=False).returncode
    # `signal` itself takes as long to import as Python to start.
    signal = __import__("_signal")
    # Python ignores these two, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    return os.execv(argv[0], argv)
