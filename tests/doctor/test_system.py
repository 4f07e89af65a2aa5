import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.doctor import program
from tests.support.pe import pe_bytes
from tests.support.visual_studio import script
from woa.doctor import system
from woa.system.home import Home


@pytest.fixture
def registry(monkeypatch):
    """Values by name. tests/windows reads the real one."""
    values = {"CurrentBuild": "22631", "LongPathsEnabled": 1}
    monkeypatch.setattr(system, "registry_value", lambda key, name: values.get(name))
    return values


@pytest.fixture
def free_gb(monkeypatch):
    def set_to(size):
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=size * 10**9))

    return set_to


def test_what_the_fixed_environment_neutralises_only_warns(kit):
    script(kit.folder / "Windows/System32/bash.exe", "")
    script(kit.folder / "WindowsApps/python.exe", "")
    kit.environ |= {
        "PATH": f"{kit.folder}/Windows/System32:{kit.folder}/WindowsApps",
        "MSYSTEM": "MINGW64",
        "USERNAME": "José María",
    }
    ids = ("wsl-bash", "python-store-alias", "msys-path-conversion")
    assert kit.verdicts() == dict.fromkeys(ids, "warning")
    kit.environ |= {"BAZEL_SH": r"C:\msys64\usr\bin\bash.exe", "MSYS_NO_PATHCONV": "1"}
    assert list(kit.findings()) == ["python-store-alias"]


def test_an_emulated_python(kit):
    program(kit.folder / "python.exe", "", machine="x64")
    kit.change(python=kit.folder / "python.exe")
    assert kit.verdicts() == {"emulated-python": "warning"}


def test_autorun(kit, registry):
    registry["AutoRun"] = "chcp 65001"
    assert kit.verdicts() == {"cmd-autorun": "warning"}
    program(kit.folder / "Windows/System32/cmd.exe", "Active code page: 65001")
    finding = kit.findings()["cmd-autorun-output"]
    assert finding.severity == "error"
    assert "Active code page" in finding.message
    assert r'reg delete "HKCU\Software\Microsoft\Command Processor" /v AutoRun /f' in finding.fix


@pytest.mark.parametrize(
    ("values", "verdicts"),
    [
        ({}, {}),
        ({"CurrentBuild": "19045"}, {"no-x64-emulation": "error"}),
        ({"VerifiedAndReputablePolicyState": 1}, {"smart-app-control": "warning"}),
        ({"VerifiedAndReputablePolicyState": 0}, {}),
        ({"VerifiedAndReputablePolicyState": 2}, {}),
        ({"LongPathsEnabled": 0}, {"long-paths-off": "warning"}),
        ({"IsServiceRunning": 1}, {"antivirus-scanning": "warning"}),
        ({"IsServiceRunning": 1, "DisableRealtimeMonitoring": 1}, {}),
    ],
)
def test_settings(kit, registry, values, verdicts):
    registry |= values
    assert kit.verdicts() == verdicts


def test_certificates_that_java_will_not_see(kit):
    kit.environ["REQUESTS_CA_BUNDLE"] = "company.pem"
    assert kit.verdicts() == {"tls-interception": "warning"}
    assert kit.findings(offline=True) == {}
    assert kit.findings('bazel.startup = ["--host_jvm_args=-Djavax.net.ssl.trustStore=a"]') == {}


@pytest.mark.parametrize(("status", "found"), [("enabled", True), ("disabled", False)])
def test_system_integrity_protection(linux, status, found):
    linux.change(os="macos")
    program(linux.folder / "path/csrutil", f"System Integrity Protection status: {status}.")
    assert ("macos-sip" in linux.findings('env.DYLD_LIBRARY_PATH = "/a"', extends="")) is found
    assert "macos-sip" not in linux.findings(extends="")


def test_paths(kit, linux):
    assert kit.verdicts("needs.path-length = 250") == {"long-path": "warning"}
    (kit.folder / "zürich").mkdir()
    assert kit.verdicts(source=kit.folder / "zürich") == {"non-ascii-path": "error"}
    linux.change(home=Home(linux.folder / "zürich"))
    assert linux.verdicts(extends="") == {"non-ascii-path": "error"}
    program(linux.folder / "path/locale", "C\nen_US.iso88591")
    assert linux.findings(extends="") == {}
    linux.change(home=Home(linux.folder / "my home"))
    assert linux.verdicts(extends="") == {"space-in-path": "warning"}
    assert linux.verdicts(extends="", source=linux.host.home.root) == {"space-in-path": "error"}


def test_accents_in_the_folders_that_bazel_reads_from_a_file(kit, linux):
    refused = {"non-ascii-path": "error"}
    assert kit.verdicts(disk_cache=kit.folder / "cache") == {}
    assert kit.verdicts(disk_cache=kit.folder / "José") == refused
    assert linux.verdicts(extends="", disk_cache=linux.folder / "José") == {}
    llvm = kit.own("llvm")
    (kit.folder / "llvm").rename(kit.folder / "José")
    assert kit.verdicts(llvm.replace("/llvm'", "/José'")) == refused
    kit.environ["PATH"] = str(kit.folder / "José/bin")
    assert kit.verdicts('bazel.toolchain = "clang-cl"\ntools.llvm.hosts = []') == refused


def test_a_home_that_cannot_be_made(kit):
    (kit.folder / "file").touch()
    kit.change(home=Home(kit.folder / "file/home"))
    assert kit.verdicts() == {"home-not-writable": "error"}


def test_an_account_that_may_not_make_symbolic_links(kit, monkeypatch):
    def symlink(target, link, target_is_directory=False):
        if not target_is_directory:
            raise OSError("A required privilege is not held by the client")
        real(target, link)

    real = os.symlink
    assert kit.findings() == {}
    monkeypatch.setattr(os, "symlink", symlink)
    assert kit.verdicts() == {"symlink-privilege": "error"}
    assert "Developer Mode" in kit.findings()["symlink-privilege"].fix
    assert kit.findings(stages=["bazel"]) == {}
    off = "needs.symlinks = false\n"
    assert kit.findings(off) == {}
    flag = 'bazel.startup = ["--windows_enable_symlinks"]'
    assert kit.verdicts(off + flag) == {"symlink-privilege": "error"}


@pytest.mark.parametrize(
    "content", [None, pe_bytes("x64"), pe_bytes()[:70], b"text"], ids=["none", "x64", "cut", "text"]
)
def test_a_runtime_dll_that_an_arm64_program_cannot_load(kit, content):
    dll = Path(kit.environ["SYSTEMROOT"], "System32/msvcp140_1.dll")
    dll.unlink()
    if content:
        dll.write_bytes(content)

    finding = kit.findings()["vc-runtime-missing"]

    assert finding.severity == "error" and "arm64 copy of msvcp140_1.dll," in finding.message
    assert "Microsoft.VCRedist.2015+.arm64" in finding.fix
    assert kit.findings("needs.runtime-dlls = []") == kit.findings(stages=["bazel"]) == {}
    python = kit.own("python")
    (kit.folder / "python/msvcp140_1.dll").write_bytes(pe_bytes("arm64"))
    assert kit.findings(python) == {}


def test_disk_space_that_a_build_has_used_still_counts(kit, free_gb):
    text = "needs.disk-gb = 60"
    free_gb(25)
    assert kit.verdicts(text) == {"disk-space": "error"}
    assert kit.verdicts(text, stages=["python", "configure"]) == {"disk-space": "warning"}
    assert kit.findings(text, stages=["bazel"]) == {}
    outputs = Path(kit.project().workspace.output_base("tensorflow"))
    outputs.mkdir(parents=True)
    for folder, size in (
        (outputs, 15),
        (kit.host.home.tools, 5),
        (outputs.parent / "other", 9),
    ):
        folder.mkdir(exist_ok=True)
        with (folder / "sparse").open("wb") as file:
            file.truncate(size * 10**9)
    Path(kit.project().workspace.root).mkdir(parents=True)
    Path(kit.project().workspace.root, "bazel-out").symlink_to(outputs)
    assert "has 20.0 already" in kit.findings(text)["disk-space"].message
    free_gb(41)
    assert kit.findings(text) == {}
    free_gb(0.1)
    assert kit.verdicts("needs.disk-gb = 15") == {"disk-space": "error"}


def test_memory_for_the_chosen_jobs(kit):
    kit.change(memory=8 << 30)
    assert kit.findings() == {}
    assert kit.findings(jobs=8)["memory"].fix == "Use --jobs 3."
    kit.change(memory=1 << 30)
    assert "page file" in kit.findings()["memory"].fix
