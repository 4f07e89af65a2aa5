"""The tensorflow recipe's `bazel` stage on the rig, on Bazel's real native source, for ARM64."""

import json
import zipfile
from pathlib import PureWindowsPath

import pytest

from tests.support.cli import woa
from tests.support.rig.bazel import VERSION, server_files, windows_bazel, write_source
from tests.support.rig.bazel_port.assemble import members_of
from tests.support.rig.compilers import add_compiler
from tests.support.rig.machine import fresh_machine
from tests.support.rig.miniature import BAZEL, PROJECT, TEMPLATE, forks_template, install_tools
from woa.formats.pe import machine_of
from woa.system.files import write_file

pytestmark = [pytest.mark.slow, pytest.mark.long]
SOURCE = PureWindowsPath(r"C:\bazel")
RECIPE = rf"""
extends = "tensorflow"
needs.disk-gb = 1
sources.bazel.path = '{SOURCE}'

[tools]
bazel.path = '{BAZEL.parent}'
jdk.hosts = []
msys2 = {{ path = 'C:\rig\msys64', packages = [] }}

[bazel-from-source]
flags = ["{{inherited}}", "--config=woa-offline"]
target = "//:bazel"
output = "bazel-bin/bazel.exe"
"""
PART_SIZE = 1_100_000_000


def test_bazel_is_cross_compiled_and_its_zipper_passes_2_gib(shared_home, tmp_path):
    bazel = tmp_path / "bazel.exe"
    with fresh_machine() as machine:
        install(machine)
        # In place of Visual Studio's compiler, which the real fork uses.
        machine.woa("toolchain", "export", "bazel", "-o", r"C:\toolchain", "--flavour", "mingw")
        write_file(machine.path(SOURCE / ".bazelrc"), "import C:/toolchain/bazel4.bazelrc\n")

        report = machine.woa("bootstrap", PROJECT, "--json", "--offline").json

        manifest = json.loads(machine.path(report["manifest"]).read_text("utf-8"))
        (patch,) = manifest["patches"]["bazel"]
        assert (patch["patch"], patch["applied"]) == ("zipper-large-files.patch", True)
        bazel.write_bytes(machine.path(f"{report['workspace']}/bin/bazel.exe").read_bytes())

    programs = [bazel]
    for name, data in members_of(bazel).items():
        if name.endswith((".exe", ".dll")):
            programs.append(tmp_path / PureWindowsPath(name).name)
            programs[-1].write_bytes(data)
    assert [machine_of(program) for program in programs] == ["arm64"] * 7
    assert woa("run", bazel, "--version").out.strip() == f"bazel {VERSION}"
    assert_zips_whole(tmp_path / "zipper.exe", tmp_path)


def install(machine):
    install_tools(machine)
    machine.add(windows_bazel().parent, BAZEL.parent)
    add_compiler(machine, "arm64")

    write_source(machine.path(SOURCE))
    write_file(machine.path(SOURCE / TEMPLATE), forks_template())
    with zipfile.ZipFile(machine.path(SOURCE / "server.zip"), "w") as server:
        for name, data in server_files().items():
            server.writestr(name, data)
    write_file(machine.path(PROJECT / "woa.toml"), RECIPE)


def assert_zips_whole(zipper, folder):
    for name in ("first", "second"):
        with (folder / name).open("wb") as part:
            part.seek(PART_SIZE - len(name))
            part.write(name.encode())
    try:
        woa("run", zipper, "c", "large.zip", "first", "second", cwd=folder)
        assert (folder / "large.zip").stat().st_size > 1 << 31
        with zipfile.ZipFile(folder / "large.zip") as archive:
            assert [member.file_size for member in archive.infolist()] == [PART_SIZE] * 2
            assert archive.testzip() is None
    finally:
        (folder / "large.zip").unlink(missing_ok=True)
