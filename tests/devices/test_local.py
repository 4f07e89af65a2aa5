"""The local device, with woa itself as an x64 Windows program under Wine."""

import secrets
import shutil

import pytest

from tests.support.pe import pe_bytes
from tests.support.probes import processes_with, soon
from tests.support.wine import windows_path, windows_python, wine_woa

pytestmark = pytest.mark.slow


def run(program, *words, options=(), **rest):
    return wine_woa("run", "--device", "local", *options, windows_path(program), *words, **rest)


def test_arguments_input_and_a_crash_status_pass_through():
    words = ["a b", '"', "&", "%PATH%", "*", "ü"]
    script = "import sys; print(ascii([input(), *sys.argv[1:]])); sys.exit(0xC00000FD - 2**32)"
    result = run(windows_python() / "python.exe", "-c", script, *words, stdin=b"in\n", code=0xFD)
    assert result.out.strip() == ascii(["in", *words])
    assert "stack overflow (0xC00000FD STATUS_STACK_OVERFLOW)" in result.err


def test_a_timeout_ends_the_program():
    tag, script = secrets.token_hex(), "import time; time.sleep(100)"
    python = windows_python() / "python.exe"
    assert "timed out" in run(python, "-c", script, tag, options=["--timeout", "2"], code=1).err
    assert soon(lambda: not processes_with(tag), 10)


def test_a_killed_woa_takes_its_program_along():
    tag = secrets.token_hex()
    kill = "import os, time; os.kill(os.getppid(), 9); time.sleep(100)"
    run(windows_python() / "python.exe", "-c", kill, tag, code=9)
    assert soon(lambda: not processes_with(tag), 10)


def test_a_missing_dll_is_named(tmp_path):
    result = run(shutil.copy(windows_python() / "python.exe", tmp_path), code=0x35)
    assert "python311.dll, which python.exe needs, is missing" in result.err


def test_an_x64_machine_cannot_run_arm64(tmp_path):
    (tmp_path / "p.exe").write_bytes(pe_bytes("arm64", dll=False))
    assert "built for ARM64, and this machine runs x64" in run(tmp_path / "p.exe", code=2).err
