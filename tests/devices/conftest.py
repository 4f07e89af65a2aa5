import os
import shutil

import pytest

from tests.support.sshd import Sshd
from woa.devices.choose import open_device
from woa.devices.emulator.wine import Wine
from woa.system.home import Home
from woa.system.host import this_host
from woa.system.progress import SILENT


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Sshd(tmp_path_factory.mktemp("kit")) as running:
        yield running


@pytest.fixture
def emulator(shared_home, monkeypatch):
    monkeypatch.delenv("WOA_DEVICE", raising=False)


@pytest.fixture
def own_wine(shared_home, tmp_path, monkeypatch):
    """The shared emulator's files under a server of this test's own, which is not yet running."""
    open_device("emulator", this_host()).prepare()
    shared = Wine(Home(shared_home), os.environ, SILENT).folder
    wine = Wine(Home(tmp_path / "own home"), os.environ, SILENT)
    pipes = [path.name for path in (shared / "prefix").iterdir() if path.is_fifo()]
    ignored = shutil.ignore_patterns("drive_c", "server", ".woa-*", "*.tmp", "*.fifo", *pipes)
    shutil.copytree(shared / "prefix", wine.folder / "prefix", symlinks=True, ignore=ignored)
    for name in ("root", "prefix/drive_c"):
        (wine.folder / name).symlink_to(shared / name)
    shutil.copytree(shared_home / "launchers", tmp_path / "own home/launchers")
    monkeypatch.setenv("WOA_HOME", str(tmp_path / "own home"))
    yield wine
    wine.stop()


@pytest.fixture(params=["emulator", "kit"])
def each_device(request):
    return request.getfixturevalue(request.param)
