"""Closed, full and stalled streams, and Ctrl-C at any moment, end in order."""

import json
import os
import pwd
import signal
import subprocess
import sys
import time

import pytest

from tests.support.cli import woa, woa_here
from tests.support.small_project import SmallProject, killed_woa

WOA = [sys.executable, "-m", "woa"]


@pytest.fixture
def project(tmp_path):
    return SmallProject(tmp_path / "project", "copy")


def redirected(redirection, *arguments):
    argv = ["sh", "-c", f'exec "$@" {redirection}', "sh", *WOA, *map(str, arguments)]
    result = subprocess.run(argv, capture_output=True, text=True, timeout=300)
    assert "Traceback" not in result.stderr and "internal error" not in result.stderr
    return result


@pytest.mark.parametrize("arguments", [["recipes"], ["recipes", "--json"], ["--help"]])
def test_a_full_output_is_an_error(arguments):
    result = redirected(">/dev/full", *arguments)
    assert result.returncode == 1 and "standard output" in result.stderr


@pytest.mark.parametrize("arguments", [["recipes"], ["--version"], ["recipes", "--json"]])
def test_a_reader_that_has_left_ends_woa_in_silence(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*WOA, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (1, b"")


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full", "<&- 2>&-"])
def test_a_build_needs_no_standard_error(project, redirection):
    result = redirected(redirection, *project.build_arguments())
    assert (result.returncode, json.loads(result.stdout)["ok"]) == (0, True)


def test_ctrl_c_ends_a_woa_whose_reader_has_stalled(project):
    project.set({"build.commands": [["true", "x" * 100_000]]})
    argv = [*WOA, "build", project.folder, "--dry-run"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        while b"xxx" not in os.read(process.stdout.fileno(), 100):
            assert process.poll() is None
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 130
        assert b"Traceback" not in process.stderr.read()


@pytest.mark.parametrize("module", ["woa.cli.main", "woa.errors", "typer", "woa.recipes.model"])
def test_ctrl_c_during_start_up(module):
    code = (
        "import os, runpy, sys\n"
        f"sys.addaudithook(lambda e, a: e == 'import' and a[0] == {module!r}"
        " and os.kill(os.getpid(), 2))\n"
        "runpy.run_module('woa', run_name='__main__')"
    )
    argv = [sys.executable, "-c", code, "recipes", "--json"]
    result = subprocess.run(argv, capture_output=True, text=True)
    assert result.returncode == 130 and "Traceback" not in result.stderr
    assert result.stdout.count('"schema"') <= 1


@pytest.mark.parametrize("step", [1, 15, 40, 75, 100])
def test_ctrl_c_during_a_build_gives_one_object(project, step):
    outcome = killed_woa(step, *project.build_arguments(), signal="SIGINT")
    assert (outcome.code, outcome.error_id) == (130, "interrupted")


def test_a_terminated_woa_stops_its_child(project):
    started = project.folder / "started"
    project.set({"build.commands": [["sh", "-c", f'echo $$ > "{started}"; exec sleep 600']]})
    with subprocess.Popen([*WOA, *project.build_arguments()], stdout=subprocess.PIPE) as process:
        while not (started.exists() and started.read_text()):
            assert process.poll() is None
            time.sleep(0.01)
        process.terminate()
        assert json.loads(process.stdout.read())["error"]["id"] == "interrupted"
    assert not os.path.exists(f"/proc/{int(started.read_text())}")


def test_a_user_without_a_home_is_told_to_name_one(monkeypatch):
    for name in ("WOA_HOME", "HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    unknown = max(entry.pw_uid for entry in pwd.getpwall()) + 1
    monkeypatch.setattr(os, "getuid", lambda: unknown)
    assert woa_here("status", "sample", "--json", code=2).error_id == "no-home"


def test_a_link_that_leads_to_itself(tmp_path):
    (tmp_path / "a.zip").symlink_to("a.zip")
    (tmp_path / "a.zip-0.params").write_text("a=\n")
    assert woa("zip", "repair", tmp_path / "a.zip", "--json", code=2).error_id == "link-loop"
