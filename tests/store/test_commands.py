"""woa toolchain list, install, path and remove, and the script that refreshes pins."""

import json
import random
import runpy
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.cache import call
from tests.support.cli import ROOT, woa
from tests.support.pinned import Symlink, digest, tar_of, write_pins, zip_of
from tests.support.server import Fault
from tests.support.wine import windows_path, windows_site_packages, wine_python
from woa.cli.main import execute

ARCHIVE = zip_of({"top/tool": random.Random(1).randbytes(100_000)})


@pytest.fixture
def pins(server, tmp_path):
    (server.folder / "tool.zip").write_bytes(ARCHIVE)
    url = server.url("tool.zip").replace("://", "://me:hunter2@") + "?code=hunter2"
    return write_pins(
        tmp_path / "pins.toml",
        {"urls": [url], "sha256": digest(ARCHIVE)},
        {"urls": [url], "version": "2.0", "platform": "macos-arm64"},
    )


@pytest.fixture
def toolchain(pins, capsys):
    def toolchain(*arguments, code=0):
        assert execute(["toolchain", *arguments, "--pins", str(pins)]) == code
        printed = capsys.readouterr()
        assert "hunter2" not in printed.out + printed.err
        return json.loads(printed.out) if "--json" in arguments else printed.out + printed.err

    return toolchain


def start_install(pins):
    argv = [sys.executable, "-m", "woa", "toolchain", "install", "tool", "--pins", pins]
    # A shell starts its background jobs deaf to Ctrl-C.
    return subprocess.Popen(
        argv,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_install_path_list_and_remove(toolchain, home):
    assert "fix: woa toolchain install tool --pins" in toolchain("path", "tool", code=1)
    (tool,) = toolchain("install", "tool", "TOOL@1.0", "--json")["tools"]
    assert (tool["sha256"], tool["pinned"], tool["installed"]) == (digest(ARCHIVE), True, True)
    assert Path(tool["path"], "tool").is_file()
    assert toolchain("path", "tool") == f"{tool['path']}\n"
    assert tool in toolchain("list", "--json")["tools"]
    assert tool["path"] in toolchain("list")
    assert toolchain("remove", "tool", "--json")["removed"]
    assert "not installed" in toolchain("remove", "tool")
    assert not any(b"hunter2" in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_an_unpinned_tool_is_shown_warned_of_and_refused(toolchain):
    mac = ("--platform", "macos-arm64")
    rows = [line.split() for line in toolchain("list", *mac).splitlines()]
    assert ["tool", "2.0", "macos-arm64", "unpinned", "no"] in rows
    assert {row[2] for row in rows[1:]} == {"macos-arm64", "any"}
    refusal = toolchain("install", "tool", *mac, "--require-pins", "--json", code=1)
    assert "unpinned" in refusal["error"]["message"]
    assert digest(ARCHIVE) in toolchain("install", "tool", *mac, "--json")["warnings"][0]


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["install", "tool", "tol"], 2, "Did you mean 'tool'"),
        (["install", "tool@3"], 2, "There are: 1.0 for any, 2.0 for macos-arm64"),
        (["list", "--platform", "win-arm64"], 2, "Did you mean 'windows-arm64'"),
        (["install", "tool", "--offline"], 1, "not tried under --offline"),
    ],
)
def test_refusals(toolchain, server, arguments, code, said):
    assert said in toolchain(*arguments, code=code)
    assert not server.requests


@pytest.mark.slow
def test_a_warm_install_loads_no_heavy_library(toolchain, pins):
    toolchain("install", "tool")
    timed = woa("toolchain", "install", "tool", "--pins", pins, env={"PYTHONPROFILEIMPORTTIME": 1})
    loaded = {line.rpartition("|")[2].strip() for line in timed.err.splitlines()}
    assert "woa.store.store" in loaded
    assert not loaded & {"requests", "py7zr", "filelock", "tarfile"}


@pytest.mark.slow
@pytest.mark.parametrize(("number", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_download_carries_on(toolchain, pins, server, home, number, code):
    server.faults = [Fault(stall=40_000)]
    with start_install(pins) as first:
        while [path.stat().st_size for path in home.glob("downloads/*/*.part")] != [40_000]:
            assert first.poll() is None
            time.sleep(0.02)
        first.send_signal(number)
        assert first.wait(15) == code
    toolchain("install", "tool")
    assert server.ranges == [None, "bytes=40000-"]


@pytest.mark.slow
def test_concurrent_runs_download_once(pins, server):
    server.always = Fault(stall=10)
    with start_install(pins) as first:
        assert server.stalled.acquire(timeout=60)
        with start_install(pins) as second:
            waited = any(b"Waiting for another woa" in line for line in second.stderr)
            server.release()
            assert (waited, first.wait(), second.wait()) == (True, 0, 0)
    assert len(server.requests) == 1


@pytest.mark.slow
def test_the_real_zig_installs_and_runs(shared_home):
    (tool,) = woa("toolchain", "install", "zig", "--require-pins", "--json").json["tools"]
    assert call(Path(tool["path"], "zig"), "version").strip() == "0.17.1"
    assert Path(tool["path"], "lib/libc/mingw").is_dir()


@pytest.mark.slow
def test_as_a_windows_program(server, tmp_path):
    long_top = "/".join(["t" * 100] * 3)
    tar = tar_of({f"{long_top}/bin/a.exe": b"a", f"{long_top}/b.exe": Symlink("bin/a.exe")}, "xz")
    (server.folder / "a.tar.xz").write_bytes(tar)
    (server.folder / "c.zip").write_bytes(zip_of({"a.txt:stream": b""}))
    (tmp_path / "my mirrör").mkdir()
    call("7z", "a", tmp_path / "my mirrör/b.7z", server.folder / "a.tar.xz")
    server.always = Fault(cut=len(tar) - 10)
    pins = write_pins(
        tmp_path / "pins.toml",
        {"name": "a", "urls": [server.url("a.tar.xz")], "marker": "BIN/a.exe"},
        {"name": "b", "urls": ["file:///" + windows_path(tmp_path / "my mirrör/b.7z")]},
        {"name": "c", "urls": [windows_path(server.folder)], "file": "c.zip"},
    )
    home = tmp_path / "wöa home"
    script = (
        "import pathlib, sys; from woa.store import pins, store;"
        "file, home = map(pathlib.Path, sys.argv[1:]);"
        "store.Store(store.Home(home)).install(pins.read_pins(file))"
    )
    arguments, path = map(windows_path, (pins, home)), [ROOT, windows_site_packages()]
    said = wine_python("-c", script, *arguments, path=path, code=1).err
    assert said.endswith("a name that Windows does not allow"), said
    assert next(home.glob("tools/a-*/b.exe")).read_bytes() == b"a"
    assert next(home.glob("tools/b-*/a.tar.xz")).read_bytes() == tar


def test_the_refresh_script(server, tmp_path, monkeypatch, capsys):
    (server.folder / "tool.zip").write_bytes(ARCHIVE)
    urls, stale = [server.url("tool.zip")], "0" * 64
    pins = write_pins(
        tmp_path / "pins.toml", {"urls": urls, "sha256": stale}, {"name": "new", "urls": urls}
    )
    before = f"# Why.\n{pins.read_text()}"
    pins.write_text(before)
    main = runpy.run_path(str(ROOT / "scripts/refresh_pins.py"))["main"]

    def refresh(*arguments):
        monkeypatch.setattr(sys, "argv", ["refresh_pins.py", "--pins", str(pins), *arguments])
        return main()

    assert (refresh("--check"), refresh("nwe"), pins.read_text()) == (1, 2, before)
    assert f"the pin has {stale}, the download {digest(ARCHIVE)}" in capsys.readouterr().out
    assert (refresh("new"), refresh()) == (0, 1)
    added = f'sha256 = "{digest(ARCHIVE)}"\n'
    assert pins.read_text().replace(added, "") == before != pins.read_text()
    assert (refresh("--accept"), refresh("--check")) == (0, 0)
    assert pins.read_text().count(added) == 2
