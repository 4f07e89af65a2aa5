"""A fresh kit has no compiler, so all that woa depends on must have a wheel for it."""

import re
import tomllib
import zipfile
from email import message_from_bytes

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.cache import pip
from tests.support.cli import ROOT

KIT = {
    "os_name": "nt",
    "sys_platform": "win32",
    "platform_system": "Windows",
    "platform_machine": "ARM64",
}
BOOTSTRAPS_NEWEST = re.search(r"NewestMinor = (\d+)", (ROOT / "scripts/bootstrap.ps1").read_text())


def requirements_of(wheel):
    with zipfile.ZipFile(wheel) as archive:
        (name,) = (n for n in archive.namelist() if n.split("/")[1:] == ["METADATA"])
        return message_from_bytes(archive.read(name)).get_all("Requires-Dist", [])


def download_for_kit(python, folder):
    """The names of the packages. pip would read markers for this machine, so it gets none."""
    kit = KIT | {"python_version": python, "python_full_version": f"{python}.0"}
    options = ["--platform=win_arm64", f"--python-version={python}", "--only-binary=:all:"]
    lines = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    names = set()
    while unmet := [
        one
        for one in map(Requirement, lines)
        if canonicalize_name(one.name) not in names and (not one.marker or one.marker.evaluate(kit))
    ]:
        wanted = [f"{one.name}{one.specifier}" for one in unmet]
        pip("download", "--no-deps", *options, "-d", folder, *wanted)
        names |= {canonicalize_name(one.name) for one in unmet}
        lines = [line for wheel in folder.glob("*.whl") for line in requirements_of(wheel)]
    return names


@pytest.mark.slow
@pytest.mark.parametrize(
    ("python", "makes_bundles"),
    [("3.11", True), (f"3.{BOOTSTRAPS_NEWEST[1]}", True), ("3.15", False)],
)
@pytest.mark.extended
def test_every_runtime_dependency_has_a_win_arm64_wheel(tmp_path, python, makes_bundles):
    names = download_for_kit(python, tmp_path)
    assert "colorama" in names, "the markers were not read for Windows"
    assert ("py7zr" in names) == makes_bundles
