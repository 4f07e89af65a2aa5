"""Output goes through a link, and into a pipe or a device."""

import errno
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from woa.reports.baseline import write_baseline
from woa.reports.junit import write_junit
from woa.reports.report import CaseResult, Report
from woa.system.files import copy_file

REPORT = Report([CaseResult("//a:broken", "failed")])


@pytest.fixture(params=["baseline", "junit"])
def write(request):
    if request.param == "baseline":
        return lambda path: write_baseline(path, REPORT)
    return lambda path: write_junit(path, "name", REPORT, {})


def test_a_link_stays_a_link(write, tmp_path):
    (tmp_path / "link").symlink_to("real")
    for _ in range(2):
        write(tmp_path / "link")
        assert (tmp_path / "link").is_symlink()
        assert "broken" in (tmp_path / "real").read_text()


def test_a_pipe_gets_the_content(write, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with ThreadPoolExecutor() as pool:
        read = pool.submit(pipe.read_text)
        write(pipe)
        assert "broken" in read.result(60)
    assert stat.S_ISFIFO(pipe.stat().st_mode)


def test_a_terminal_gets_the_content(write):
    keyboard, terminal = os.openpty()
    write(Path(os.ttyname(terminal)))
    said = b""
    while b"broken" not in said:
        said += os.read(keyboard, 4096)
    assert stat.S_ISCHR(os.stat(os.ttyname(terminal)).st_mode)
    os.close(terminal)
    os.close(keyboard)


def test_a_baseline_keeps_its_line_ends(tmp_path):
    file = tmp_path / "baseline.toml"
    write_baseline(file, Report([CaseResult("//a:older", "failed")]))
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    write_baseline(file, REPORT)
    assert b"broken" in file.read_bytes()
    assert b"\n" not in file.read_bytes().replace(b"\r\n", b"")


def test_a_full_disk_is_named_by_the_target(tmp_path, monkeypatch):
    def full(source, target):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(source), None, str(target))

    monkeypatch.setattr("shutil.copyfile", full)
    with pytest.raises(OSError) as caught:
        copy_file(tmp_path / "source", tmp_path / "out/target")
    assert caught.value.filename == str(tmp_path / "out/target")
