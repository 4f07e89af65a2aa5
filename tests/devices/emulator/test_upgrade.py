"""An emulator that the last release installed, carried on by today's code."""

import os

import pytest

from tests.support.probes import probes
from tests.support.release import LAST_RELEASE, Installation
from woa.devices.emulator.wine import Wine
from woa.system.host import this_host
from woa.system.progress import SILENT

pytestmark = [pytest.mark.slow, pytest.mark.long]


def test_it_goes_on_offline_while_it_runs_and_keeps_its_files(home, tmp_path, monkeypatch, request):
    probe, wine = probes() / "probe.exe", Wine(this_host().home, os.environ, SILENT)
    request.addfinalizer(wine.stop)
    release = Installation(tmp_path / "installed", LAST_RELEASE)
    release.woa("run", probe, "save", "C:/mine.txt")
    assert wine.is_running()

    release.upgrade()
    monkeypatch.setenv("WOA_OFFLINE", "1")

    assert release.woa("run", probe, "cat", "C:/mine.txt").out == "changed"
    assert "#0 probe.exe!main" in release.woa("run", probe, "crash", code=5).err
