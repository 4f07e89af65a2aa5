import re
import shlex
from dataclasses import replace
from pathlib import PurePosixPath

import pytest

from woa.devices.choose import open_device
from woa.devices.ssh.openssh import OpenSsh
from woa.devices.under_bazel import with_agent
from woa.errors import UsageError
from woa.system.host import named_host


def host(name, **environ):
    return replace(named_host(name), environ=environ)


def test_the_default_is_the_setting_and_then_the_hosts_own(home):
    assert open_device(None, host("windows-arm64")).name == "local"
    assert open_device(None, host("linux-x64")).name == "emulator"
    assert open_device(None, host("macos-x64", WOA_DEVICE='"ssh://kit" ')).name == "ssh://kit"
    assert open_device("Emulator", host("linux-x64", WOA_DEVICE="ssh://kit")).name == "emulator"
    assert not any(home.iterdir())


@pytest.mark.parametrize(
    ("name", "machine"),
    [(None, "windows-x64"), (None, "macos-arm64"), ("emulator", "linux-arm64")],
)
def test_a_host_without_a_device_points_to_ssh(name, machine):
    with pytest.raises(UsageError) as refusal:
        open_device(name, host(machine))
    assert "ssh://" in refusal.value.fix


@pytest.mark.parametrize(
    "rest", ["", "-oProxyCommand=x", "me:secret@kit", "kit:0", "kit:99999", "kit/path", "a b"]
)
def test_bad_addresses_are_refused(rest):
    with pytest.raises(UsageError, match="is not an SSH device"):
        open_device(f"ssh://{rest}", host("linux-x64"))


@pytest.mark.parametrize(
    ("rest", "destination", "port"),
    [
        ("Kit", "Kit", []),
        ("Jo%20Lee@kit.lan:2222/", "Jo Lee@kit.lan", ["-oPort=2222"]),
        ("jo@corp@[::1]:22", "jo@corp@::1", ["-oPort=22"]),
    ],
)
def test_what_an_address_leaves_out_is_left_to_the_users_configuration(rest, destination, port):
    words = OpenSsh(f"ssh://{rest}", {}).command("line").words
    assert words[-3:] == ["--", destination, "line"]
    assert [word for word in words if "Port" in word] == port


def test_bazel_flags_carry_what_woa_needs_and_no_more(home):
    machine = host("linux-x64", PATH="/a b", SSH_AUTH_SOCK="/s", TOKEN="secret")
    machine = replace(machine, python=PurePosixPath("/my venv/python"))
    run_under, *rest = open_device("ssh://kit", machine).bazel_test_flags()
    words = shlex.split(run_under.removeprefix("--run_under="))
    assert (words[0], words[-3:]) == ("/my venv/python", ["--device", "ssh://kit", "--"])
    in_test = dict(flag.split("=", 2)[1:] for flag in rest if re.match("--test_env=.*=", flag))
    assert in_test["PATH"] == "/a b"
    assert with_agent(in_test)["SSH_AUTH_SOCK"] == "/s"
    assert with_agent(in_test | {"SSH_AUTH_SOCK": "/newer"})["SSH_AUTH_SOCK"] == "/newer"
    assert "secret" not in str(rest)
    assert "/a b" not in str(open_device("emulator", machine).bazel_test_flags())
    assert open_device("local", host("windows-arm64")).bazel_test_flags() == []
    assert not any(home.iterdir())
