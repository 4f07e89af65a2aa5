"""Ends a build system's runner so that its caller sees what befell the program.

A test driver reads much into an ending: CTest tells a crash from an exit code, and Automake and
Meson take 77 for a skip. The low byte of a Windows status would pass for any of those codes.
"""

import os
import signal
import sys

from woa.devices import statuses
from woa.devices.device import ProgramExit
from woa.devices.runner import CTEST_VARIABLE, RUNNER_VARIABLE

# Automake and Meson fail a test with this code even if it is expected to fail.
HARD_ERROR = 99
_SIGNALS = {
    "SIGSEGV": (0xC0000005, 0xC0000006, 0xC00000FD),
    "SIGILL": (0xC000001D, 0xC0000096),
    "SIGFPE": range(0xC000008D, 0xC0000096),
    "SIGTRAP": (0x80000003,),
    "SIGBUS": (0x80000002,),
}
_MINUS_128 = 0xFFFFFF80


def is_runner() -> bool:
    """Whether a build system or a test's script has started this woa in place of a program."""
    return RUNNER_VARIABLE in os.environ or CTEST_VARIABLE in os.environ


def end_as(ended: ProgramExit | None) -> int:
    """Die of the program's crash, or return the exit code. None is a program that woa never ran."""
    code = runner_code(ended, os.name == "nt", CTEST_VARIABLE in os.environ)
    if sys.platform != "win32" and code < 0:
        import resource

        # With a limit of one byte Linux neither writes a core nor hands one to a crash reporter.
        if resource.getrlimit(resource.RLIMIT_CORE)[1]:
            resource.setrlimit(resource.RLIMIT_CORE, (1, 1))
        sys.stdout.flush()
        sys.stderr.flush()
        signal.signal(-code, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [-code])
        signal.raise_signal(-code)
    return code


def runner_code(ended: ProgramExit | None, on_windows: bool, under_ctest: bool) -> int:
    """The runner's ending as `subprocess` gives it: on Unix, a negative code is a signal."""
    if ended is None or statuses.is_load_failure(ended.status):
        if not under_ctest:
            return HARD_ERROR
        # CTest has no hard errors. Only a crash fails a test whatever its properties.
        ended = ProgramExit(ended.status if ended else statuses.FAST_FAIL)
    status = ended.status
    crashed = ended.aborted or statuses.is_crash(status)
    if on_windows:
        if crashed and under_ctest and not statuses.is_error(status):
            status = statuses.FAST_FAIL
        return statuses.exit_code(status, on_windows)
    if crashed:
        name = next((name for name, causes in _SIGNALS.items() if status in causes), "SIGABRT")
        return -signal.Signals[name]
    # Scripts know exit(-1) as 255, and exit(-2) as 254.
    return status & 0xFF if status >= _MINUS_128 else min(status, 0xFF)
