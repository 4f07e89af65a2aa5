import subprocess

import pytest

from tests.support.cli import woa
from tests.support.probes import copy_probes, probes, processes_with, soon, start_woa
from woa.devices.choose import open_device
from woa.devices.device import Launch
from woa.devices.emulator.wine import Wine
from woa.system.home import Home
from woa.system.host import this_host
from woa.system.progress import SILENT

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("emulator")]


def test_it_stops_by_itself_when_idle(own_wine, monkeypatch):
    monkeypatch.setenv("WOA_EMULATOR_IDLE", "4")
    woa("run", probes() / "probe.exe")
    assert own_wine.is_running()
    assert soon(lambda: not own_wine.is_running() and not processes_with(str(own_wine.folder)))


def test_its_end_is_not_blamed_on_the_program(own_wine):
    child = start_woa("run", probes() / "probe.exe", "hang", "x")
    assert child.stdout.readline() == b"hanging\n"
    own_wine.stop()
    assert b"the emulator stopped unexpectedly" in child.communicate()[1]


def test_a_bazel_test_starts_no_server_that_others_would_share(own_wine, tmp_path):
    (tmp_path / "runfiles").mkdir()
    bazel = {"TEST_SRCDIR": tmp_path / "runfiles", "TEST_TMPDIR": tmp_path, "TMPDIR": tmp_path}
    assert woa("run", probes() / "probe.exe", "env", "TEMP", env=bazel).out == f"Z:{tmp_path}\n"
    assert not own_wine.is_running()
    assert soon(lambda: not processes_with(f"WINEPREFIX={tmp_path}", "environ"), 10)


def test_variables_reach_the_program_and_not_wine():
    hostile = {"TMPDIR": "/nowhere", "WINEPREFIX": "/nowhere", "QEMU_CPU": "none", "LC_ALL": "C"}
    result = woa("run", probes() / "probe.exe", "env", "Mine", env=hostile | {"Mine": "ü=%x%"})
    assert result.out == "ü=%x%\n"


def test_a_program_and_its_children_see_nothing_of_the_linux_host(shared_home):
    open_device("emulator", this_host()).prepare()
    names = "HOME PWD OLDPWD SHELL SHLVL USER LOGNAME XDG_RUNTIME_DIR LD_RUN_PATH DISPLAY LANG"
    hosts = dict.fromkeys([*names.split(), "LC_TIME", "TERM", "_", "SSH_AUTH_SOCK"], "linux")
    cmd = Wine(Home(shared_home), {}, SILENT).folder / "prefix/drive_c/windows/system32/cmd.exe"

    listing = woa("run", cmd, "/c", "cmd", "/c", "set", env=hosts | {"MINE": "mine"}).out

    seen = dict(line.upper().split("=", 1) for line in listing.splitlines() if "=" in line)
    wines = {"LC_ALL", "LOCPATH", "GCONV_PATH", "FONTCONFIG_FILE", "QEMU_LD_PREFIX", "WINEPREFIX"}
    assert not seen.keys() & {*hosts, *wines, "WOA_HOME"}
    assert seen["MINE"] == "MINE" and seen["USERPROFILE"].startswith("C:\\USERS")


def test_a_variable_that_is_meant_for_the_program_arrives_whatever_its_name(capfd, tmp_path):
    probe = probes() / "probe.exe"
    assert woa("run", probe, "env", "HOME", env={"WOA_GUEST_HOME": "C:\\me"}).out == "C:\\me\n"

    launch = Launch(probe, ["env", "HOME"], env={"HOME": tmp_path})
    open_device("emulator", this_host()).run(launch)
    assert capfd.readouterr().out == f"Z:{tmp_path}\n"

    bazel = {"TEST_SRCDIR": tmp_path, "TEST_TMPDIR": tmp_path, "LANG": "de_DE"}
    assert woa("run", probe, "env", "LANG", env=bazel).out == "de_DE\n"


def test_paths_may_be_longer_than_windows_allows(tmp_path):
    deep = tmp_path.joinpath(*["ten letters"] * 25)
    copy_probes(deep, "probe.exe")
    (deep.parent / "file").write_text("found")
    assert woa("run", "probe.exe", "cat", "../file", cwd=deep).out == "found"
    assert woa("run", "probe.exe", "cat", deep.parent / "file", cwd=deep).out == "found"


def test_a_reader_that_leaves_ends_the_run():
    child = start_woa("run", probes() / "probe.exe", "cat", "/dev/zero")
    assert child.stdout.read(4) == bytes(4)
    child.stdout.close()
    try:
        assert child.wait(60) == 1
    except subprocess.TimeoutExpired:
        child.kill()
        raise
