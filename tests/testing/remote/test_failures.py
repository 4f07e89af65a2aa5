"""A device that goes away for good, or restarts. test_remote.py has the real one."""

import time

import pytest

from tests.support.cli import woa_here
from woa.devices.device import DeviceLost
from woa.devices.ssh.device import Ssh
from woa.errors import WoaError
from woa.system.host import this_host
from woa.system.process import Result
from woa.testing.remote.agent import Agent

COMMAND = ["test", "tensorflow", "--device", "ssh://kit", "--json"]


@pytest.fixture
def device(monkeypatch):
    """Has woa, and answers each request for the run with `device.answer(on_line)`."""

    def execute(self, argv, on_line=None):
        if on_line:
            execute.requests.append(next(word for word in argv if str(word).startswith("--agent")))
            execute.answer(on_line)
        return Result(0, b"", "")

    execute.requests, execute.pauses = [], []
    monkeypatch.setattr(Ssh, "execute", execute)
    monkeypatch.setattr(time, "sleep", execute.pauses.append)
    return execute


def test_a_device_that_stays_away_is_no_failed_test(device, tmp_path):
    def answer(on_line):
        if len(device.requests) == 1:
            on_line("a profile's greeting")
            on_line('[12, "  1/894 \\u001b]0;x //a:b passed"]')
        raise DeviceLost("the connection to ssh://kit was lost")

    device.answer = answer
    result = woa_here(*COMMAND, "--junit", tmp_path / "junit.xml", code=1)
    assert "picks it up again" in result.json["error"]["fix"] and "tests" not in result.json
    assert "  1/894 \\x1b]0;x //a:b passed\n" in result.err and sum(device.pauses) >= 60
    assert ":start:" in device.requests[0]
    assert all(":follow:" in each and each.endswith(":12") for each in device.requests[1:])
    assert 'failures="0" errors="1"' in (tmp_path / "junit.xml").read_text()


def test_a_run_that_died_says_so(device, monkeypatch):
    def fetch(self, remote, local):
        raise WoaError("device-error", f"cannot read {remote} on the device")

    device.answer = lambda on_line: None
    monkeypatch.setattr(Ssh, "fetch", fetch)
    assert "ended without a result" in woa_here(*COMMAND, code=1).json["error"]["message"]


def test_following_a_dead_worker_ends_with_its_last_whole_line(home):
    (home / "remote/ab").mkdir(parents=True)
    (home / "remote/ab/progress.log").write_bytes(b"one\r\ntwo\r\nthr")
    assert list(Agent(this_host(), "ab").lines(5)) == [(10, "two")]
