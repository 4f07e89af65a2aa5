"""An emulator that the last release installed, carried on by today's code."""

import os
import shutil

import pytest

from tests.support.cache import SHARED_HOME
from tests.support.probes import probes
from tests.support.release import LAST_RELEASE, Installation
from woa.devices.compiling import zig_compiler
from woa.devices.emulator.wine import Wine
from woa.system.host import this_host
from woa.system.progress import SILENT

pytestmark = [pytest.mark.slow, pytest.mark.long]

NEEDS_THEM = """
typedef struct { double x, y; } Z; Z _Cbuild(double, double), csqrt(Z); double cimag(Z);
void thrd_yield(void), ExitProcess(int);
void entry(void) { thrd_yield(); ExitProcess(cimag(csqrt(_Cbuild(-49, 0)))); }
"""
IMPORTS = {
    "ucrtbase.dll": ["_Cbuild", "csqrt", "cimag"],
    "vcruntime140_threads.dll": ["thrd_yield"],
}


def test_it_gets_the_additions_offline_while_it_runs_and_keeps_its_files(
    home, tmp_path, monkeypatch, request
):
    probe, program, wine = (
        probes() / "probe.exe",
        tmp_path / "a.exe",
        Wine(this_host().home, os.environ, SILENT),
    )
    request.addfinalizer(wine.stop)
    (tmp_path / "a.c").write_text(NEEDS_THEM)
    with monkeypatch.context() as patch:
        patch.setenv("WOA_HOME", str(SHARED_HOME))
        with zig_compiler(tmp_path, this_host(), SILENT, False) as compiler:
            how = (tmp_path / "a.c", ["-entry:entry", "-subsystem:console"], IMPORTS)
            shutil.copy(compiler.windows_binary("a.exe", "arm64", *how), program)
    release = Installation(tmp_path / "installed", LAST_RELEASE)
    assert "vcruntime140_threads.dll" in release.woa("run", program, code=53).err
    release.woa("run", probe, "save", "C:/mine.txt")
    assert wine.is_running()

    release.upgrade()
    monkeypatch.setenv("WOA_OFFLINE", "1")

    release.woa("run", program, code=7)
    reg = wine.folder / "prefix/drive_c/windows/system32/reg.exe"
    key = r"HKLM\HARDWARE\DESCRIPTION\System\CentralProcessor\0"
    assert "CP 4000" in release.woa("run", reg, "query", key).out
    assert release.woa("run", probe, "cat", "C:/mine.txt").out == "changed"
    assert "#0 probe.exe!main" in release.woa("run", probe, "crash", code=5).err
