"""The words of `woa run`, and what it refuses before any device is touched."""

import errno
import random
import subprocess
from dataclasses import replace
from unittest.mock import Mock

import pytest

from tests.support.cli import woa_here
from tests.support.pe import pe_bytes
from woa.cli import run_program
from woa.cli.main import execute
from woa.cli.run_program import plain_request
from woa.devices import statuses
from woa.devices.device import ProgramExit
from woa.devices.launcher.session import LauncherSession
from woa.errors import WoaError
from woa.system import process


@pytest.fixture
def requests(monkeypatch):
    """What `woa run` was asked to run. Nothing runs."""
    read = []
    monkeypatch.setattr(
        run_program, "run_program", lambda request, _: read.append(request) or ProgramExit(0)
    )
    return read


@pytest.mark.parametrize("own", ["", "--", "--device local", "--timeout 9", "-v --timeout=9 --"])
@pytest.mark.parametrize(
    "programs",
    ["", "--timeout 5", "--device local", "--send=x", "-- a", "--", "a -- b", "--help", "-v -q"],
)
def test_all_that_follows_the_program_is_the_programs(own, programs, requests):
    assert execute(["run", *own.split(), "p", *programs.split()]) == 0
    (request,) = requests
    assert (request.program, list(request.arguments)) == ("p", programs.split())
    assert request.device == ("local" if "local" in own else None)
    assert request.timeout == (9 if "9" in own else None)
    assert not request.send


@pytest.mark.parametrize(
    ("content", "words", "said"),
    [
        (pe_bytes("x64", dll=False), [], "built for x64, and the emulator runs ARM64 programs"),
        (pe_bytes("arm64ec", dll=False), [], "built for ARM64EC"),
        (pe_bytes("arm64"), [], "is a DLL, not a program"),
        (pe_bytes("arm64", dll=False)[:200], [], "not a whole Windows binary"),
        (b"\x7fELF" + bytes(99), [], "not a Windows program (PE file): it is a Linux program"),
        (b"", [], "not a Windows program"),
        (None, [], "is not a file"),
        (b"", ["--device", "kit"], "unknown device 'kit'"),
        (b"", ["--timeout", "nan"], "--timeout is nan"),
        (b"", ["--timeout", "0"], "--timeout is 0"),
        (b"", ["--send", "absent"], "cannot send absent"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(content, words, said, tmp_path, capsys, home, monkeypatch):
    monkeypatch.delenv("WOA_DEVICE", raising=False)
    if content is not None:
        (tmp_path / "p.exe").write_bytes(content)
    assert execute(["run", *words, str(tmp_path / "p.exe"), "--json"]) == 2
    printed = capsys.readouterr()
    assert said in printed.err
    assert not printed.out
    assert not any(home.iterdir())


def test_woa_send_is_a_list_of_paths(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("WOA_SEND", f"{tmp_path}:not here")
    assert execute(["run", "p.exe"]) == 2
    assert "cannot send not here:" in capsys.readouterr().err


def test_a_plain_request_is_the_one_that_typer_reads(monkeypatch, requests):
    rng, plain = random.Random(4), 0
    monkeypatch.setattr(run_program, "plain_request", lambda words: None)
    pieces = ["p", "--", "--device emulator", "--device x", "--timeout 5", "-v", "--help", "-h"]
    for _ in range(200):
        words = " ".join(rng.choices(pieces, k=rng.randrange(5))).split()
        if request := plain_request(words):
            assert execute(["run", *words]) == 0
            typers = requests.pop()
            assert replace(typers, arguments=tuple(typers.arguments)) == request
            plain += 1
    assert plain > 20


def test_no_failure_becomes_success():
    rng = random.Random(3)
    for status in [1 << bit for bit in range(32)] + [rng.getrandbits(32) for _ in range(500)]:
        assert 0 < statuses.exit_code(status, on_windows=False) < 256
        assert statuses.exit_code(status, on_windows=True) % (1 << 32) == status
    assert statuses.exit_code(0, on_windows=False) == 0


def test_only_windows_own_codes_are_translated():
    assert [statuses.describe(code) for code in (0, 3, 1000, 0xFFFFFFFF)] == [None] * 4
    assert "stack overflow" in statuses.describe(0xC00000FD)
    assert statuses.describe(0xC0001234) == "ended with Windows status 0xC0001234"


def test_only_an_ssh_device_can_be_cleaned():
    assert (
        woa_here("device", "clean", "--device", "emulator", "--json", code=2).error_id
        == "wrong-device"
    )


def test_a_blocked_program_has_smart_app_control_named(monkeypatch):
    """Error 4551 cannot be had without Windows, so Popen and the launcher's answer stand in."""
    blocked = OSError(errno.EINVAL, "An Application Control policy has blocked this file")
    blocked.winerror = 4551
    monkeypatch.setattr(subprocess, "Popen", Mock(side_effect=blocked))
    session = LauncherSession.__new__(LauncherSession)
    session.environ, session.channel = {}, Mock(receive=lambda: ("r", (4551).to_bytes(4, "little")))
    for start in (
        lambda: process.start(process.Command(["./a.exe"])),
        lambda: session.run(["a.exe"], "C:/", {}, len, len, pass_input=False, timeout=None),
    ):
        with pytest.raises(WoaError) as caught:
            start()
        assert "Smart App Control" in caught.value.fix
