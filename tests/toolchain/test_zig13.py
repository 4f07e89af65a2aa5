"""Toolchains that the releases exported, and users' own pins of the zig that those had."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support.cache import call
from tests.support.cli import woa
from tests.support.cross import PROJECT, attempt, export
from tests.support.release import FIRST_RELEASE, LAST_RELEASE, Installation
from woa.store.pins import load_pins
from woa.system.host import this_host

pytestmark = pytest.mark.slow
WINDOWS_CALL = "#include <windows.h>\nint main(void) { return !GetFileVersionInfoSizeA(0, 0) + 6; }"


@pytest.fixture
def pins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pin = load_pins().find("zig", this_host().name, "0.13.0")
    keys = {"name": "zig", "version": pin.version, "platform": pin.platform, "pip": pin.pip}
    keys |= {"file": pin.file_name, "sha256": pin.sha256, "marker": "zig"}
    lines = [f'{key} = "{value}"' for key, value in keys.items()]
    Path("pins.toml").write_text("\n".join(["[[tool]]", *lines]))
    return tmp_path / "pins.toml"


def build_and_test(toolchain, build):
    """The project has C, C++, a DLL and a resource."""
    options = ("-G", "Ninja", f"-DCMAKE_TOOLCHAIN_FILE={toolchain}")
    assert "Clang 18." in call("cmake", "-S", PROJECT, "-B", build, *options)
    call("cmake", "--build", build)
    assert "100% tests passed" in attempt("ctest", "--test-dir", build, "-R", "^passes$").out


def compilers_in(toolchain):
    return re.findall(r'CMAKE_(?:C|CXX|RC)_COMPILER "([^"]*)"', Path(toolchain).read_text())


@pytest.mark.parametrize("commit", [FIRST_RELEASE, LAST_RELEASE], ids=["first", "last"])
@pytest.mark.long
def test_an_exported_toolchain_goes_on_building_and_testing(shared_home, tmp_path, pins, commit):
    """Its wrappers call into woa, for ld, for windres and to run a test."""
    release = Installation(tmp_path / "installed", commit)
    command = ("toolchain", "export", "cmake", "--json", "-o")
    old = release.woa(*command, tmp_path / "old").json["files"][0]
    release.upgrade()
    # Today's compiler moves into the same home.
    assert "clang version 22" in release.woa("cc", "--version").out

    build_and_test(old, tmp_path / "build")

    new = release.woa(*command, tmp_path / "new", "--pins", pins, "--offline").json["files"][0]
    assert len(compilers_in(new)) == len(compilers_in(old)) == 3
    assert all(Path(path).is_file() for path in compilers_in(old) + compilers_in(new))
    if commit == LAST_RELEASE:
        build_and_test(new, tmp_path / "second build")


@pytest.mark.long
def test_an_own_pin_builds_its_runtime_in_a_new_home_and_mends_it(shared_home, home, pins):
    woa("toolchain", "install", "zig", "--pins", pins)
    (home / "tools").symlink_to(shared_home / "tools")
    options = ("-o", "new", "--pins", pins, "--device", "none", "--json")
    exported = woa("toolchain", "export", "cmake", *options, env={"WOA_HOME": home})
    cc = compilers_in(exported.json["files"][0])[0]
    (lost,) = home.glob("cross/sysroot1-arm64-0.13.0/lib/libucrt.a")
    lost.unlink()
    Path("a.c").write_text(WINDOWS_CALL)

    call(cc, "a.c", "-lversion")

    assert lost.exists()
    woa("run", "a.exe", code=7)


@pytest.mark.long
def test_an_own_pin_builds_its_resource_compiler(shared_home, home, pins, tmp_path, monkeypatch):
    woa("toolchain", "install", "zig", "--pins", pins)
    (home / "tools").symlink_to(shared_home / "tools")
    monkeypatch.setenv("WOA_HOME", str(home))
    toolchain = export("cmake", tmp_path / "new", "--pins", pins, "--device", "none")
    call("cmake", "-S", PROJECT, "-B", "build", "-G", "Ninja", f"--toolchain={toolchain}")
    call("cmake", "--build", "build")
    woa("run", "build/passes.exe", env={"WOA_HOME": shared_home})


def test_a_pin_of_another_series_is_refused(pins):
    pins.write_text(pins.read_text().replace('version = "0.13.0"', 'version = "0.15.2"'))
    refused = woa("toolchain", "export", "cmake", "-o", "new", "--pins", pins, "--json", code=2)
    assert refused.error_id == "bad-pin"


@pytest.mark.extended
def test_offline_an_earlier_releases_compiler_serves(shared_home, home, pins, monkeypatch):
    """Its store or bundle has no other."""
    woa("toolchain", "install", "zig", "--pins", pins)
    for part in shared_home.glob("downloads/zig-0.13.0-*"):
        shutil.copytree(part, home / "downloads" / part.name)
    monkeypatch.setenv("WOA_HOME", str(home))
    plan = ("build", "sample", "--dry-run", "--json")
    assert woa(*plan, "--offline").json["outline"]["downloads"] == ["zig 0.13.0"]
    assert woa(*plan).json["outline"]["downloads"] == ["zig 0.17.1"]
    findings = woa("doctor", "sample", "--pins", pins, "--json").json["findings"]
    assert "old-compiler" in [finding["id"] for finding in findings]
