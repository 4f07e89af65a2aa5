import pytest

from tests.support.arm64_python import arm64_python, path_with_linux_python
from tests.support.sshd import Sshd


@pytest.fixture(autouse=True)
def no_device_chosen(monkeypatch):
    monkeypatch.delenv("WOA_DEVICE", raising=False)


@pytest.fixture
def arm64(shared_home, monkeypatch):
    """The options that choose conda-forge's ARM64 Python."""
    monkeypatch.setenv("PATH", path_with_linux_python())
    return ["--python-root", arm64_python()]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Sshd(tmp_path_factory.mktemp("kit")) as running:
        yield running
