"""`woa run` ends in order, whatever the state of its streams and whenever Ctrl-C comes."""

import os
import secrets
import signal
import subprocess
import sys
import time

import pytest

from tests.support.probes import probes, processes_with, soon, start_woa
from woa.devices.launcher.streams import Lines

slow = pytest.mark.slow
# Only a hang takes this long.
PATIENCE = 120


def in_shell(redirections, *arguments):
    argv = [sys.executable, "-m", "woa", "run", probes() / "probe.exe", *arguments]
    shell = ["sh", "-c", f'exec "$@" {redirections}', "sh"]
    return subprocess.run([*shell, *argv], capture_output=True, timeout=PATIENCE)


def ending_of(child):
    """The exit code. Nothing is read before the end, so a full pipe stays full."""
    try:
        code = child.wait(PATIENCE)
    finally:
        child.kill()
    assert b"Traceback" not in child.communicate()[1]
    return code


@slow
@pytest.mark.parametrize("stream", ["1", "2"])
def test_a_timeout_does_not_wait_for_a_stalled_reader(stream, each_device):
    tag = secrets.token_hex()
    child = start_woa("run", "--timeout", 2, probes() / "probe.exe", "flood", stream, 400, tag)
    assert ending_of(child) == 1
    assert soon(lambda: not processes_with(tag), 20)


@slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nor_does_a_signal(number, each_device):
    tag = secrets.token_hex()
    child = start_woa("run", probes() / "probe.exe", "flood", 2, 400, tag)
    while child.stderr.read(1) != b"x":
        assert child.poll() is None
    time.sleep(1)
    child.send_signal(number)
    assert ending_of(child) == (130 if number == signal.SIGINT else -number)
    assert soon(lambda: not processes_with(tag), 20)


@slow
@pytest.mark.parametrize(
    ("redirections", "code", "out", "last_error"),
    [
        ("<&-", 9, b"out\n", b"err"),
        (">&-", 9, b"", b"err"),
        ("2>&-", 9, b"out\n", b""),
        ("<&- >&- 2>&-", 9, b"", b""),
        ("2>/dev/full", 9, b"out\n", b""),
        (">/dev/full", 1, b"", b"standard output"),
    ],
)
def test_closed_and_full_streams(redirections, code, out, last_error, emulator):
    result = in_shell(redirections, "exit", "9")
    assert (result.returncode, result.stdout) == (code, out)
    assert last_error in result.stderr and b"Traceback" not in result.stderr


@slow
def test_input_that_is_not_ready_yet_has_not_ended(emulator):
    theirs, ours = os.pipe()
    os.set_blocking(theirs, False)
    argv = [sys.executable, "-m", "woa", "run", probes() / "probe.exe", "cat"]
    child = subprocess.Popen(argv, stdin=theirs, stdout=subprocess.PIPE)
    os.close(theirs)
    with open(ours, "wb", buffering=0) as pipe:
        pipe.write(bytes(1 << 16))
        assert child.stdout.read(4) == bytes(4)
        pipe.write(b"late")
    assert child.stdout.read().endswith(b"late") and child.wait() == 0


@slow
def test_ctrl_c_at_any_moment(each_device):
    tag = secrets.token_hex()
    argv = ["run", probes() / "probe.exe", "hang", tag]
    child, start = start_woa(*argv), time.monotonic()
    assert child.stdout.readline() == b"hanging\n"
    until_it_runs = time.monotonic() - start
    for moment in range(8):
        child.send_signal(signal.SIGINT)
        assert ending_of(child) == 130
        child = start_woa(*argv)
        # Until then it is Python that starts, and woa has no say.
        assert soon(lambda: has_taken_signals(child.pid), interval=0.005)  # noqa: B023
        time.sleep(until_it_runs * moment / 7)
    child.send_signal(signal.SIGINT)
    assert ending_of(child) == 130
    assert soon(lambda: not processes_with(tag), 20)


def has_taken_signals(process):
    with open(f"/proc/{process}/status") as status:
        (caught,) = (line.split()[1] for line in status if line.startswith("SigCgt"))
    return int(caught, 16) >> (signal.SIGTERM - 1) & 1


@slow
def test_400_mb_without_a_line_end_pass_through_little_memory(emulator):
    child = start_woa("run", probes() / "probe.exe", "flood", 1, 400)
    size, peak = 0, 0
    while piece := os.read(child.stdout.fileno(), 1 << 20):
        size += len(piece)
        if not peak and size > 399_000_000:
            with open(f"/proc/{child.pid}/status") as status:
                (peak,) = (int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    assert (ending_of(child), size) == (0, 400_000_000)
    assert 0 < peak < 100_000  # kB


def test_a_listener_gets_an_endless_line_in_parts_and_only_its_end_is_kept():
    heard = []
    lines = Lines(lambda line: heard.append(len(line)))
    for _ in range(10_000):
        lines.add(b"x" * 40_000)
    lines.add(b"\r\nlast")
    kept = lines.end()
    assert sum(heard) == 400_000_004 and max(heard) < 200_000
    assert kept.endswith(b"x\r\nlast") and len(kept) < 200_000
