"""What `woa run` promises, on the emulator and over SSH alike."""

import random
import secrets
import shutil
import signal

import pytest

from tests.support.cli import woa
from tests.support.probes import copy_probes, probes, processes_with, soon, start_woa
from tests.support.wine import windows_python

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("each_device")]

AWKWARD = ["two words", "", 'say "hi"', "a&b|c>d", "%PATH%", "100%", "!x!", "^", "$(x)`y`", "it's"]
AWKWARD += ["back\\", 'back\\"', "tab\there", "*", "Größe 日本語 🙂", "--device", "--", "--json"]


def test_arguments_arrive_unchanged(tmp_path):
    rng = random.Random(5)
    words = AWKWARD + ["".join(rng.choices(' "\\%&^é', k=rng.randrange(9))) for _ in range(200)]
    program = copy_probes(tmp_path / "R&D 100% ü", "probe.exe")
    assert woa("run", program, *words).out.split("\n")[:-1] == words


def test_every_byte_of_input_comes_back():
    data = random.Random(1).randbytes(1_500_001) + b"\r\n\x1a\n\0"
    child = start_woa("run", probes() / "probe.exe", "cat")
    assert child.communicate(data)[0] == data
    assert child.returncode == 0


def test_streams_stay_apart_and_sshs_own_exit_code_is_free_for_programs():
    result = woa("run", probes() / "probe.exe", "exit", 255, code=255, input="unread" * 200_000)
    assert (result.out, result.err.splitlines()[-1]) == ("out\n", "err")


def test_a_crash_is_translated():
    result = woa("run", probes() / "probe.exe", "crash", code=5)
    assert "probe.exe crashed: access violation (0xC0000005 STATUS_ACCESS_VIOLATION)" in result.err


def test_dlls_come_from_beside_the_program_and_from_path(tmp_path, monkeypatch):
    program = copy_probes(tmp_path / "bin", "answer.exe", "outer.dll")
    missing = woa("run", program, code=0x35).err
    assert "inner.dll, which outer.dll needs, is missing" in missing
    assert "api-ms" not in missing
    copy_probes(tmp_path / "lib", "inner.dll").rename(tmp_path / "lib/INNER.DLL")
    monkeypatch.setenv("PATH", str(tmp_path / "lib"), prepend=":")
    assert woa("run", program).out == "42"


def test_a_dll_that_is_loaded_late_comes_too(tmp_path):
    woa("run", copy_probes(tmp_path, "probe.exe", "inner.dll"), "load", "inner.dll")


def test_a_dll_for_another_architecture_is_named(tmp_path):
    program = copy_probes(tmp_path, "answer.exe", "outer.dll")
    shutil.copy(windows_python() / "vcruntime140.dll", tmp_path / "inner.dll")
    result = woa("run", program, code=None)
    assert result.code != 0
    assert "inner.dll, which outer.dll needs, is built for x64" in result.err


def test_relative_paths_lead_to_the_same_files(tmp_path):
    copy_probes(tmp_path / "build/bin", "probe.exe")
    (tmp_path / "dätä [1].txt").write_text("contents")
    result = woa("run", "bin/probe", "cat", "../dätä [1].txt", cwd=tmp_path / "build")
    assert result.out == "contents"


def test_a_timeout_leaves_no_process():
    tag = secrets.token_hex()
    result = woa("run", "--timeout", "3", probes() / "probe.exe", "hang", tag, code=1)
    assert "probe.exe timed out, and was stopped after 3 s" in result.err
    assert soon(lambda: not processes_with(tag), 10)


def test_what_a_program_leaves_running_is_ended():
    tag = secrets.token_hex()
    woa("run", probes() / "probe.exe", "leave", tag, timeout=60)
    assert soon(lambda: not processes_with(tag), 10)


def test_ending_woa_ends_its_program_and_no_other():
    tags = {signal.SIGINT: secrets.token_hex(), signal.SIGKILL: secrets.token_hex()}
    runs = {
        number: start_woa("run", probes() / "probe.exe", "hang", tags[number]) for number in tags
    }
    for child in runs.values():
        assert child.stdout.readline() == b"hanging\n"
    for number, child in runs.items():
        # woa, the program and the program's child.
        assert len(processes_with(tags[number])) == 3
        child.send_signal(number)
        child.communicate()
        assert soon(lambda: not processes_with(tags[number]), 20)  # noqa: B023
    assert runs[signal.SIGINT].returncode == 130
