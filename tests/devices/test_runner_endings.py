"""What a build system's runner makes of a Windows status."""

import random
import signal

import pytest

from woa.devices.device import ProgramExit
from woa.devices.endings import runner_code


def unsigned(code):
    return code % (1 << 32)


@pytest.mark.parametrize(
    ("ended", "on_unix", "on_windows", "for_ctest_on_windows"),
    [
        (ProgramExit(3), 3, 3, 3),
        (ProgramExit(3, aborted=True), -signal.SIGABRT, 3, 0xC0000409),
        (ProgramExit(333), 255, 333, 333),
        (ProgramExit(0xFFFFFFFE), 254, 0xFFFFFFFE, 0xFFFFFFFE),
        (ProgramExit(0x80070005), 255, 0x80070005, 0x80070005),
        (ProgramExit(0x80000003), -signal.SIGTRAP, 0x80000003, 0xC0000409),
        (ProgramExit(0xC0000005), -signal.SIGSEGV, 0xC0000005, 0xC0000005),
        (ProgramExit(0xC0000135), 99, 99, 0xC0000135),
        (None, 99, 99, 0xC0000409),
    ],
)
def test_each_kind_of_ending(ended, on_unix, on_windows, for_ctest_on_windows):
    assert runner_code(ended, False, False) == on_unix
    assert unsigned(runner_code(ended, True, False)) == on_windows
    assert unsigned(runner_code(ended, True, True)) == for_ctest_on_windows


def test_no_wide_status_passes_for_a_code_with_a_meaning():
    chance = random.Random(5)
    for _ in range(5000):
        status = chance.randrange(1, 1 << chance.randint(1, 24)) << 8 | chance.choice([0, 1, 77])
        code = runner_code(ProgramExit(status), False, True)
        assert code < 0 or 128 <= code <= 255
