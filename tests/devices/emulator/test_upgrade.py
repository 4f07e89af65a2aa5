"""Emulators that earlier releases installed, carried on by today's code."""

import os

import pytest

from tests.support.cli import woa
from tests.support.probes import probes
from tests.support.release import LAST_RELEASE, Installation
from woa.devices.emulator.wine import Wine
from woa.system.files import write_file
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


def test_the_first_releases_is_installed_again_and_its_drive_is_kept(home, request):
    """That release's tree had no settings for fonts."""
    wine = Wine(this_host().home, os.environ, SILENT)
    request.addfinalizer(wine.stop)
    (wine.folder / "root/usr").mkdir(parents=True)
    write_file(wine.folder / "prefix/drive_c/mine.txt", "mine")

    assert woa("run", probes() / "probe.exe", "Größe").out == "Größe\n"
    assert (wine.folder / "prefix.orig/drive_c/mine.txt").read_text() == "mine"
