import os
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.visual_studio import touch
from woa.doctor.checks import diagnose_machine
from woa.errors import UsageError, WoaError
from woa.system import host as hosts
from woa.system.home import this_home
from woa.system.host import this_host
from woa.system.registry import registry_value
from woa.system.visual_studio import find_windows_sdk, vcvars_environment

VERSION = r"HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion"
FILE_SYSTEM = r"HKLM\SYSTEM\CurrentControlSet\Control\FileSystem"
VCVARSALL = """\
@echo off
echo ** Developer Command Prompt **
if "%1" == "bad" goto usage
set "INCLUDE=%~dp0include"
set "Path=C:\\compiler;%PATH%"
set VSCMD_ARG_TGT_ARCH=%1
set VERSION=%3
cd \\
exit /b 0
:usage
echo Error in script usage.
"""


def findings():
    return {finding.id: finding for finding in diagnose_machine(this_host())}


def test_the_machine_is_what_the_registry_says_whatever_the_process_believes(monkeypatch):
    key = r"HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Environment"
    expected = {"AMD64": "x64", "ARM64": "arm64"}[registry_value(key, "PROCESSOR_ARCHITECTURE")]
    monkeypatch.setattr(hosts.platform, "machine", lambda: "x86")
    host = this_host()
    assert host.name == f"windows-{expected}"
    assert 1 << 29 < host.memory < 1 << 44


def test_home_is_short_by_default_and_may_be_set_in_quotes(monkeypatch):
    monkeypatch.setenv("WOA_HOME", '"d:/my files/woa" ')
    assert str(this_home()) == r"d:\my files\woa"
    monkeypatch.delenv("WOA_HOME")
    assert str(this_home()) == os.environ["SYSTEMDRIVE"] + r"\woa"


def test_a_drive_that_is_not_there(monkeypatch):
    letter = next(letter for letter in "QRSTUVW" if not os.path.exists(f"{letter}:\\"))
    monkeypatch.setenv("WOA_HOME", rf"{letter}:\woa")
    assert findings()["home-not-writable"].severity == "error"


def test_long_paths_are_read_from_the_registry(set_registry):
    set_registry(VERSION, "CurrentBuild", "22631")
    assert "long-paths-off" in findings()
    set_registry(FILE_SYSTEM, "LongPathsEnabled", 0)
    assert "long-paths-off" in findings()
    set_registry(FILE_SYSTEM, "LongPathsEnabled", 1)
    assert "long-paths-off" not in findings()


def test_autorun_is_read_from_the_registry(set_registry):
    assert "cmd-autorun" not in findings()
    set_registry(r"HKLM\Software\Microsoft\Command Processor", "AutoRun", "chcp 65001")
    assert 'reg delete "HKLM' in findings()["cmd-autorun"].fix


def test_the_sdk_is_where_the_registry_says(set_registry, awkward):
    touch(awkward, "include/10.0.9200.0/um/windows.h", "include/10.0.19041.0/um/windows.h")
    key = r"HKLM\SOFTWARE\WOW6432Node\Microsoft\Windows Kits\Installed Roots"
    set_registry(key, "KitsRoot10", f"{awkward}\\")
    sdk = find_windows_sdk(this_host())
    assert (sdk.root, sdk.version) == (awkward, "10.0.19041.0")


def test_doctor_tries_a_real_junction_and_clears_up(home, lacks_junctions):
    assert ("no-junctions" in findings()) is lacks_junctions
    assert list(home.iterdir()) == []


def test_the_stores_alias_and_wsls_bash(tmp_path):
    touch(tmp_path, "WindowsApps/python.exe", "system32/bash.exe")
    path = f'"{tmp_path / "WindowsApps"}";;{tmp_path / "system32"}\\'
    host = replace(this_host(), environ={"PATH": path})
    assert {"python-store-alias", "wsl-bash"} <= {one.id for one in diagnose_machine(host)}


@pytest.mark.parametrize("script", ["Auxiliary/Build/vcvarsall.bat", "vcvarsall.bat"])
def test_vcvars_through_the_real_cmd(tmp_path, script):
    awkward = tmp_path / "Zoë & Łukasz (x86)"
    touch(awkward, script)
    (awkward / script).write_text(VCVARSALL)
    base = {"SYSTEMROOT": os.environ["SYSTEMROOT"], "PATH": r"C:\é", "KEPT": 'a=b & "Ł" %PATH%'}
    made = vcvars_environment(this_host(), awkward, ["arm64", "-vcvars_ver=14.29"], base)
    assert Path(made["INCLUDE"]) == (awkward / script).parent / "include"
    assert (made["PATH"], made["KEPT"]) == (r"C:\compiler;C:\é", base["KEPT"])
    assert (made["VSCMD_ARG_TGT_ARCH"], made["VERSION"]) == ("arm64", "14.29")
    assert "WOA_HOME" not in made


def test_vcvars_that_fails_or_is_misused(awkward):
    with pytest.raises(WoaError, match="has no vcvarsall"):
        vcvars_environment(this_host(), awkward, ["amd64"], {})
    (awkward / "vcvarsall.bat").write_text(VCVARSALL)
    base = {"SYSTEMROOT": os.environ["SYSTEMROOT"]}
    with pytest.raises(WoaError, match="Error in script usage"):
        vcvars_environment(this_host(), awkward, ["bad"], base)
    with pytest.raises(UsageError):
        vcvars_environment(this_host(), awkward, ["amd64 & echo"], base)
