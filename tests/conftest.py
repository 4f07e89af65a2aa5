import signal

import pytest

from tests.support.cache import SHARED_HOME, ZIG_CACHE
from tests.support.cli import woa


def pytest_configure():
    # A shell starts its background jobs with Ctrl-C ignored, and their children would inherit that.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.get_closest_marker("early") is None)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty WOA_HOME, so that no test touches the user's own."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("WOA_HOME", str(folder))
    monkeypatch.setenv("ZIG_GLOBAL_CACHE_DIR", str(ZIG_CACHE))
    monkeypatch.delenv("WOA_MIRROR", raising=False)
    # Some tests read what a pytest of their own prints.
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    return folder


@pytest.fixture(scope="session")
def shared_tools():
    """A test that builds with --offline may be the first to need one of these."""
    woa("toolchain", "install", "zig", "meson", "ninja", "pkgconf", env={"WOA_HOME": SHARED_HOME})


@pytest.fixture
def shared_home(home, shared_tools, monkeypatch):
    """The WOA_HOME in which the compiler and the emulator are set up once for all tests."""
    monkeypatch.setenv("WOA_HOME", str(SHARED_HOME))
    return SHARED_HOME


@pytest.fixture
def kit(server, shared_home, monkeypatch):
    """The tests' own `server`, a machine over SSH, as the default device."""
    monkeypatch.setenv("PATH", server.env["PATH"])
    monkeypatch.setenv("WOA_DEVICE", server.device)
    return server


@pytest.fixture
def upstreams(tmp_path, monkeypatch):
    """Stand-ins for all that the tensorflow recipe fetches and runs."""
    from tests.support.upstreams import Upstreams

    world = Upstreams(tmp_path, monkeypatch)
    with world.server:
        yield world
