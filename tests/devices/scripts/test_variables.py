"""Windows programs that Linux scripts start."""

import os
import sys
from dataclasses import replace

import pytest

from tests.support.cli import woa
from tests.support.cross import attempt, home_with_a_space
from tests.support.probes import copy_probes
from woa.devices.choose import open_device
from woa.devices.scripts.variables import script_variables, why_not_started
from woa.system.host import named_host, this_host
from woa.system.progress import SILENT

PYTHON = [sys.executable, "-c"]
STARTERS = {
    "dash": ["sh", "-c", "test -x ./probe && ./probe 'a b'"],
    "bash": ["bash", "-c", "test -x ./probe && exec ./probe.exe 'a b'"],
    "env -i": ["env", "-i", "./probe.exe", "a b"],
    "cmake": ["cmake", "-P", "run.cmake"],
    "make": ["make", "-s"],
    "subprocess": [*PYTHON, "import subprocess; subprocess.run(['probe', 'a b'])"],
    "spawnp": [*PYTHON, "import os; os.posix_spawnp('probe', ['x', 'a b'], os.environ); os.wait()"],
    "execlp": [*PYTHON, "import ctypes; ctypes.CDLL(None).execlp(b'probe', b'x', b'a b', None)"],
}


@pytest.fixture
def script(tmp_path):
    """Runs a Linux command beside probe.exe, under the variables."""
    copy_probes(tmp_path, "probe.exe")

    def run(*argv):
        device = open_device(None, this_host())
        device.prepare()
        env = os.environ | {"PATH": f"{os.environ['PATH']}:{tmp_path}"}
        env = script_variables(env, device.name, this_host(), SILENT, False)
        return attempt(*argv, cwd=tmp_path, env=env)

    return run


@pytest.mark.slow
@pytest.mark.parametrize("starter", STARTERS)
def test_each_way_to_start_a_program(starter, emulator, script, tmp_path):
    (tmp_path / "run.cmake").write_text('execute_process(COMMAND ./probe.exe "a b")')
    (tmp_path / "Makefile").write_text("check:\n\t./probe.exe 'a b'\n")
    result = script(*STARTERS[starter])
    assert (result.code, result.out) == (0, "a b\n")


@pytest.mark.slow
def test_pipes_and_exit_codes_in_a_home_with_a_space(each_device, script, monkeypatch):
    monkeypatch.setenv("WOA_HOME", str(home_with_a_space()))
    lines = "echo hi | ./probe cat | tr h H; ./probe exit 77 >/dev/null 2>&1; echo $?; ./absent"
    result = script("sh", "-c", lines)
    assert (result.code, result.out.splitlines()[:2]) == (127, ["Hi", "77"])


@pytest.mark.slow
def test_a_script_finds_what_its_program_wrote(each_device, script, tmp_path, tmp_path_factory):
    far = tmp_path_factory.mktemp("far away")
    for file in (far / "input", far / "output", tmp_path / "old"):
        file.write_text("as it was")
    (tmp_path / "run.cmake").write_text(
        f"""
        foreach(file new old "{far}/output" "{far}/new")
          execute_process(COMMAND ./probe.exe save "${{file}}" COMMAND_ERROR_IS_FATAL ANY)
        endforeach()
        execute_process(COMMAND ./probe.exe cat "{far}/input")
        """
    )
    read = (far / "input").stat().st_ino
    assert script("cmake", "-P", "run.cmake").out.endswith("as it was")
    written = [tmp_path / "new", tmp_path / "old", far / "output", far / "new"]
    assert [file.read_text() for file in written] == ["changed"] * 4
    assert (far / "input").stat().st_ino == read


@pytest.mark.slow
def test_a_folder_that_did_not_travel_is_named(kit, script, tmp_path):
    folder = tmp_path
    result = script("sh", "-c", f"./probe.exe exit 1 --data={folder}")
    assert f"the folder {folder} was empty on {kit.device}" in result.out


@pytest.mark.slow
def test_a_starter_that_cannot_be_reached_is_named(emulator, script):
    result = script("sh", "-c", "env -u LD_PRELOAD sh -c ./probe.exe")
    assert "LD_PRELOAD" in why_not_started(result.out, this_host())
    assert "only on Linux" in why_not_started(result.out, replace(this_host(), os="macos"))
    assert why_not_started(script("sh", "-c", "./probe.exe crash").out, this_host()) is None


def test_other_hosts_get_no_variables():
    host = named_host("macos-arm64")
    assert script_variables({"A": "b"}, "ssh://kit", host, SILENT, True) == {"A": "b"}


@pytest.mark.slow
def test_libtools_wrapper_stands_for_its_program(each_device, tmp_path):
    copy_probes(tmp_path / "tests/.libs", "answer.exe")
    copy_probes(tmp_path / "lib/.libs", "outer.dll", "inner.dll")
    wrapper = copy_probes(tmp_path / "tests", "probe.exe").rename(tmp_path / "tests/answer.exe")
    script = f"  PATH=/usr/local/lib:{tmp_path}/lib/.libs:$PATH\n"
    (tmp_path / "tests/.libs/answer_ltshwrapper").write_text(script)
    assert woa("run", wrapper, "not one").out == "not one\n"
    wrapper.write_bytes(wrapper.read_bytes() + b"--lt-dump-script")
    assert woa("run", wrapper).out == "42"
