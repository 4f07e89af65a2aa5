"""The launcher that stays in the emulator between runs."""

import os
import signal
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.cli import woa
from tests.support.probes import probes, processes_with, soon, start_woa
from woa.devices.emulator.resident import is_resident
from woa.devices.launcher.build import launcher_for
from woa.system.host import this_host
from woa.system.progress import SILENT

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("emulator")]


def launchers(wine):
    launcher = launcher_for("arm64", this_host(), SILENT, False)
    return set(processes_with(str(launcher))) & set(processes_with(str(wine.folder), "environ"))


def warmed(wine):
    """The resident's process id, after a run that starts it."""
    launcher = launcher_for("arm64", this_host(), SILENT, False)
    assert woa("run", probes() / "probe.exe", "a").out == "a\n"
    assert soon(lambda: is_resident(wine, launcher) and len(launchers(wine)) == 1)
    assert stat.S_IMODE(wine.fifo(launcher).stat().st_mode) == 0o600
    return launchers(wine).pop()


def test_it_serves_runs_side_by_side_and_a_killed_one_is_replaced(own_wine, tmp_path):
    resident = warmed(own_wine)
    descriptors = Path(f"/proc/{resident}/fd")
    before = len(list(descriptors.iterdir()))
    hanging = start_woa("run", probes() / "probe.exe", "hang", "x")
    assert hanging.stdout.readline() == b"hanging\n"
    assert launchers(own_wine) == {resident}

    def run(number):
        (tmp_path / str(number)).mkdir()
        (tmp_path / f"{number}/file").write_text(f"in {number}")
        return woa("run", probes() / "probe.exe", "cat", "file", cwd=tmp_path / str(number)).out

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(run, range(6))) == [f"in {number}" for number in range(6)]
    hanging.kill()
    hanging.communicate()
    assert soon(lambda: len(list(descriptors.iterdir())) <= before + 2)

    os.kill(resident, signal.SIGKILL)
    assert warmed(own_wine) != resident
