import os
import re
import secrets
import signal
from dataclasses import replace
from pathlib import PureWindowsPath

import pytest

from tests.support.cache import call
from tests.support.cli import woa
from tests.support.probes import copy_probes, probes, processes_with, soon, start_woa
from tests.support.sshd import Sshd
from tests.support.wine import windows_python
from woa.devices.choose import open_device
from woa.devices.device import DeviceLost
from woa.errors import CommandError, WoaError
from woa.formats.pe import machine_of
from woa.system.files import write_file
from woa.system.host import this_host

pytestmark = pytest.mark.slow


def test_only_what_changed_is_sent(kit, tmp_path):
    program = copy_probes(tmp_path, "probe.exe", "inner.dll")
    write_file(tmp_path / "data/deep/one.txt", "first")
    write_file(tmp_path / "private.txt", "not asked for")

    def sent_by(*arguments):
        before = len(kit.bytes_received())
        out = woa("run", "--send", "data", program, *arguments, cwd=tmp_path).out
        return out, kit.bytes_received()[before:]

    assert 5 in sent_by("save", "data/deep/one.txt")[1]
    # The program changed its own copy, and not the one that the device keeps.
    assert sent_by("cat", "data/deep/one.txt") == ("first", [])
    times = (tmp_path / "data/deep/one.txt").stat()
    write_file(tmp_path / "data/deep/one.txt", "again")
    os.utime(tmp_path / "data/deep/one.txt", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert sent_by("cat", "data/deep/one.txt") == ("again", [5])
    assert not any(b"not asked" in file.read_bytes() for file in kit.home.glob(".woa/files/*"))
    assert not any(kit.home.glob(".woa/runs/*"))


def test_the_working_folder_goes_on_request(kit, tmp_path):
    write_file(tmp_path / "Data.txt", "found")
    # In this case the argument names no file here, so it is not what sends one.
    argv = ["run", probes() / "probe.exe", "cat", "data.TXT"]
    assert woa(*argv, cwd=tmp_path, env={"WOA_SEND": "."}).out == "found"


def test_files_unused_for_a_week_are_deleted(kit, tmp_path):
    old, users = kit.home / ".woa/runs/0123abcd", kit.home / ".woa/files/notes.txt"
    recent = kit.home / ".woa/files" / ("0" * 32)
    for file in (old / "left behind", users, recent):
        write_file(file, "")
    for path in (old, users):
        os.utime(path, (0, 0))
    write_file(tmp_path / "new", secrets.token_hex())
    open_device(None, this_host()).send(tmp_path / "new", "new")
    assert (old.exists(), users.exists(), recent.exists()) == (False, True, True)


def test_clean_removes_what_woa_sent_and_nothing_else(shared_home, tmp_path):
    python = tmp_path / "env-0123456789ab"
    write_file(python / "Lib/module.py", "private")
    write_file(tmp_path / "input.txt", "private")
    with Sshd(tmp_path, variables={"WOA_HOME": f"Z:{tmp_path}/woa"}) as kit:
        woa(
            "run",
            "--device",
            kit.device,
            probes() / "probe.exe",
            "input.txt",
            cwd=tmp_path,
            env=kit.env,
        )
        open_device(kit.device, replace(this_host(), environ=os.environ | kit.env)).keep(python)
        write_file(kit.home / ".woa/runs/0123abcd/input.txt", "private")
        recipe = tmp_path / "woa/remote/recipes/abc123/woa.toml"
        write_file(recipe, "private")
        users = {kit.home / name for name in (".woa/notes.txt", ".woa/kept/mine/a", "work/a")}
        for file in users:
            write_file(file, "the user's")

        report = woa("device", "clean", "--device", kit.device, "--json", env=kit.env).json

    assert {path for path in kit.home.rglob("*") if path.is_file()} == users
    assert not recipe.exists() and report["removed"] >= 6


def test_an_x64_sshd_on_an_arm_machine_gets_the_arm_launcher(shared_home, tmp_path):
    """Wine resets PROCESSOR_ARCHITECTURE in each process, so a filter gives it such a value."""
    with Sshd(tmp_path, pipe="| sed -u s/=ARM64/=AMD64/") as kit:
        open_device(kit.device, replace(this_host(), environ=os.environ | kit.env)).prepare()
    assert [machine_of(file) for file in kit.home.glob(".woa/launcher-*")] == ["arm64"] * 2


def test_a_dropped_connection_is_no_verdict_on_the_program(kit):
    tag = secrets.token_hex()
    child = start_woa("run", probes() / "probe.exe", "hang", tag)
    assert child.stdout.readline() == b"hanging\n"
    kit.drop_connections()
    assert f"the connection to {kit.device} was lost" in child.communicate()[1].decode()
    assert child.returncode == 1
    assert soon(lambda: not processes_with(tag), 10)


def test_an_unknown_host_key_is_refused(kit, request):
    known = kit.folder / "known_hosts"
    keys = known.read_text()
    request.addfinalizer(lambda: known.write_text(keys))
    known.write_text("")
    with pytest.raises(DeviceLost, match="Host key verification failed"):
        open_device(None, this_host()).prepare()


def test_send_execute_and_fetch(kit, tmp_path):
    device = open_device(None, this_host())
    copy_probes(tmp_path / "out/bin", "probe.exe")
    device.send(tmp_path / "out", PureWindowsPath("work/R&D ü"))
    lines = []
    argv = [r"work\R&D ü\bin\probe.exe", "exit", "0x1000"]
    with pytest.raises(CommandError) as failure:
        device.execute(argv, on_line=lines.append)
    assert (failure.value.returncode, sorted(lines)) == (0x1000, ["err", "out"])
    device.fetch(PureWindowsPath("work/R&D ü"), tmp_path / "back")
    assert (tmp_path / "back/bin/probe.exe").read_bytes() == (probes() / "probe.exe").read_bytes()
    with pytest.raises(WoaError, match="no such file"):
        device.fetch(PureWindowsPath("work/absent"), tmp_path / "absent")
    assert not (tmp_path / "absent").exists()


def test_a_process_that_breaks_away_outlives_the_command(kit):
    device, tag = open_device(None, this_host()), secrets.token_hex()
    copy_probes(kit.home, "probe.exe")
    device.execute(["probe.exe", "detach", tag])
    (survivor,) = processes_with(tag)
    os.kill(survivor, signal.SIGKILL)


def test_a_shell_that_treats_output_as_text_spoils_nothing(shared_home, tmp_path):
    """PowerShell may add a profile's output, change line ends, and lose the exit code."""
    python = windows_python()
    pipe = r"| { printf 'Welcome\r\nPS>'; sed -u 's/$/\r/'; }; test -f .woa/launcher*"
    with Sshd(tmp_path, "x64", pipe=pipe) as x64:
        wrong = woa("run", "--device", x64.device, probes() / "probe.exe", code=2, env=x64.env).err
        assert f"probe.exe is built for ARM64, and {x64.device} runs x64 programs" in wrong
        script = "import os; os.write(1, b'ok'); os._exit(77)"
        device = open_device(x64.device, replace(this_host(), environ=os.environ | x64.env))
        result = device.execute([f"Z:{python}/python.exe", "-c", script], check=False)
        assert (result.returncode, result.stdout) == (77, b"ok")


@pytest.mark.extended
def test_an_x64_machine_gives_backtraces_too(shared_home, tmp_path):
    (tmp_path / "a.c").write_text(
        "int fault(int *p) { return *p; } int entry() { return fault(0); }"
    )
    call("clang-19", "--target=x86_64-w64-mingw32", "-g", "-c", "a.c", cwd=tmp_path)
    options = ["-entry:entry", "-subsystem:console", "-debug:dwarf"]
    call("lld-link-19", *options, "a.o", "-out:a.exe", cwd=tmp_path)
    with Sshd(tmp_path, "x64") as x64:
        said = woa("run", "--device", x64.device, tmp_path / "a.exe", code=5, env=x64.env).err
    assert re.search(r"#0 a.exe!fault at .*a.c:1\n  #1 a.exe!entry at ", said)
