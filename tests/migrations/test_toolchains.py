"""Toolchains that the releases exported, and users' own pins of the zig that the first had."""

from pathlib import Path

import pytest

from tests.support.cache import call
from tests.support.cli import woa
from tests.support.cross import PROJECT, attempt
from tests.support.pinned import write_pins
from tests.support.release import FIRST_RELEASE, LAST_RELEASE, Installation
from woa.system.host import this_host
from woa.toolchain.wrappers import own_tool


def exported_by(commit, folder):
    release = Installation(folder / "installed", commit)
    command = ("toolchain", "export", "cmake", "--json", "-o", folder / "old")
    file = release.woa(*command).json["files"][0]
    release.upgrade()
    return ("cmake", "-S", PROJECT, "-B", folder / "build", "-G", "Ninja", f"--toolchain={file}")


@pytest.mark.slow
@pytest.mark.long
def test_the_last_releases_toolchain_goes_on_building_and_testing(shared_home, tmp_path):
    """Its wrappers call into woa. The project has C, C++, a DLL and a resource."""
    call(*exported_by(LAST_RELEASE, tmp_path))
    call("cmake", "--build", tmp_path / "build")
    tests = attempt("ctest", "--test-dir", tmp_path / "build", "-R", "^passes$")
    assert "100% tests passed" in tests.out


@pytest.mark.slow
@pytest.mark.long
def test_the_first_releases_toolchain_says_to_export_again(shared_home, tmp_path):
    refused = attempt(*exported_by(FIRST_RELEASE, tmp_path))
    assert refused.code and "woa toolchain export" in refused.out


def test_a_wrapper_of_zig_0_13_gives_the_upgrade_step():
    wrapper = own_tool(this_host().python, "ld", "arm64", "zig", "sysroot1-arm64-0.13.0", "a.o")
    refused = attempt(*wrapper.argv)
    assert refused.code == 1 and "woa toolchain export" in refused.out


@pytest.mark.parametrize("version", ["0.13.0", "0.15.2"])
def test_a_pin_of_another_series_is_refused(tmp_path, version):
    pin = {"name": "zig", "version": version, "platform": this_host().name, "urls": ["a.zip"]}
    options = ("-o", tmp_path / "new", "--pins", write_pins(Path(tmp_path, "pins.toml"), pin))
    assert woa("toolchain", "export", "cmake", *options, "--json", code=2).error_id == "bad-pin"
