"""The emulator after the death of one of its processes. Each test has a server of its own."""

import os
import secrets
import signal
from pathlib import Path

import pytest

from tests.support.cli import woa
from tests.support.probes import probes, processes_with, soon, start_woa

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("emulator")]
# Only a hang takes this long.
PATIENCE = 90
SERVER = "wineserver64.arm64\0-p"


def own(wine, word="qemu-aarch64"):
    """The processes of this Wine that have `word` in their command line."""
    setting = f"WINEPREFIX={wine.folder / 'prefix'}\0"
    return set(processes_with(word)) & set(processes_with(setting, "environ"))


def kill(wine, word, number=signal.SIGKILL):
    os.kill(min(own(wine, word)), number)


def ending_of(child):
    try:
        errors = child.communicate(timeout=PATIENCE)[1].decode()
    finally:
        child.kill()
    assert "Traceback" not in errors
    return child.returncode, errors


def works():
    return woa("run", probes() / "probe.exe", "a", timeout=PATIENCE).out == "a\n"


def case(word, *rest, marks=()):
    return pytest.param(word, *rest, id=word.split(".")[0], marks=marks)


@pytest.mark.parametrize(
    ("word", "number"),
    [
        case(SERVER, signal.SIGKILL),
        case("services.exe", signal.SIGKILL),
        case("winedevice.exe", signal.SIGKILL, marks=pytest.mark.long),
        case("launcher-", signal.SIGKILL, marks=pytest.mark.long),
        case(SERVER, signal.SIGSTOP, marks=pytest.mark.long),
    ],
)
@pytest.mark.extended
def test_a_death_during_a_run_ends_it_and_the_next_one_works(word, number, own_wine):
    tag = secrets.token_hex()
    child = start_woa("run", probes() / "probe.exe", "hang", tag)
    assert child.stdout.readline() == b"hanging\n"

    victims = own(own_wine, word)
    assert victims
    for process in victims:
        os.kill(process, number)

    code, errors = ending_of(child)
    assert code == 1 and "the emulator stopped unexpectedly" in errors
    assert soon(lambda: not own(own_wine, tag), 20)
    assert works() and own(own_wine, word)


@pytest.mark.parametrize("word", [case(SERVER), case("plugplay.exe", marks=pytest.mark.long)])
def test_after_a_death_between_runs_nothing_old_is_left(word, own_wine):
    assert works()
    old = own(own_wine)
    kill(own_wine, word)

    assert works() and own(own_wine, word)
    assert not old & own(own_wine)


@pytest.mark.long
def test_a_death_during_the_boot_ends_it(own_wine):
    child = start_woa("run", probes() / "probe.exe")
    assert soon(lambda: own(own_wine, "services.exe"), interval=0.02)
    kill(own_wine, SERVER)
    assert ending_of(child)[0] == 1
    assert works()


@pytest.mark.parametrize("way", ["hang", "wait"])
def test_a_program_whose_qemu_is_killed_has_failed(way):
    """Under `wait` it is a child, whose code its parent passes on, as a venv's python.exe does."""
    tag = secrets.token_hex()
    child = start_woa("run", probes() / "probe.exe", way, tag)
    assert child.stdout.readline() == b"hanging\n"
    (victim,) = (
        process
        for process in processes_with(f"\0hang\0{tag}")
        if b"qemu-aarch64" in Path(f"/proc/{process}/cmdline").read_bytes()
    )
    os.kill(victim, signal.SIGKILL)
    assert ending_of(child)[0] == 1
