"""Real Bazel cross-builds cc_tests, and runs them on a device with that device's flags."""

import os
import secrets
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.cache import conda_environment
from tests.support.cli import ROOT, woa
from tests.support.probes import copy_probes, processes_with, soon
from woa.devices.choose import open_device
from woa.devices.device import log_says_device_lost
from woa.system.files import write_file
from woa.system.home import Home
from woa.system.host import this_host

pytestmark = pytest.mark.slow

BUILD = """
cc_library(name = "probe", srcs = ["probe.c"], linkopts = ["-lshell32"], alwayslink = True)
cc_test(name = "shards", deps = [":probe"], args = ["bazel"], data = ["data/input.txt"], shard_count = 2)
cc_test(name = "crash", deps = [":probe"], args = ["crash"])
cc_test(name = "hang", deps = [":probe"], args = ["hang", "TAG"], timeout = "short")
cc_test(name = "beside", deps = [":probe"], args = ["sleep", "17"])
cc_import(name = "inner", shared_library = "lib/inner.dll", interface_library = "lib/inner.lib")
cc_import(name = "outer", shared_library = "lib/outer.dll", interface_library = "lib/outer.lib")
cc_test(name = "dlls", srcs = ["answer.c"], deps = [":inner", ":outer"])
"""  # noqa: E501


class Workspace:
    def __init__(self, folder, version):
        self.tag = secrets.token_hex()
        self.root = folder / "probes"
        copy_probes(self.root, "answer.c")
        copy_probes(self.root / "lib", "inner.dll", "inner.lib", "outer.dll", "outer.lib")
        shutil.copy(ROOT / "tests/devices/probe.c", self.root)
        write_file(self.root / "WORKSPACE", 'workspace(name = "probes")\n')
        write_file(self.root / "BUILD", BUILD.replace("TAG", self.tag))
        write_file(self.root / "data/input.txt", "from the runfiles\n")
        woa("toolchain", "export", "bazel", "--device", "none", "-o", folder / "toolchain")
        self._env = {name: value for name, value in os.environ.items() if name != "JAVA_HOME"}
        bazel = ["bazel", f"--output_user_root={folder / 'root'}"]
        if version == 7:
            prefix = conda_environment("bazel-7", "bazel=7")
            # conda's script splits arguments at spaces. Its tools find their libraries from here.
            bazel = [prefix / "bin/bazel-real", f"--output_user_root={prefix / 'share/bazel'}"]
            self._env["JAVA_HOME"] = str(prefix / "lib/jvm")
        rc = folder / f"toolchain/bazel{version}.bazelrc"
        self._bazel = [*bazel, f"--bazelrc={rc}", f"--output_base={folder / 'out'}"]

    def bazel(self, *arguments):
        options = {"cwd": self.root, "env": self._env, "text": True, "stderr": subprocess.STDOUT}
        return subprocess.run([*self._bazel, *arguments], stdout=subprocess.PIPE, **options).stdout

    def test(self, device, *arguments):
        """Each test's status, by its name."""
        flags = [
            "--config=woa-offline",
            *device.bazel_test_flags(),
            "--test_timeout=12,300,300,300",
        ]
        flags += ["--spawn_strategy=local", "--local_test_jobs=2", "--jobs=2"]
        self.said = self.bazel("test", *flags, *arguments)
        rows = [line.split() for line in self.said.splitlines() if line.startswith("//:")]
        return {row[0][3:]: row[1] for row in rows}

    def output(self, name):
        return self.root / "bazel-testlogs" / name


@pytest.fixture
def spaced_host(tmp_path, shared_home):
    """This machine, with spaces and a quote in the paths of woa's Python and of WOA_HOME."""
    (tmp_path / "woa's home").symlink_to(shared_home)
    (tmp_path / "woa's python").symlink_to(sys.prefix)
    python = tmp_path / "woa's python" / Path(sys.executable).relative_to(sys.prefix)
    return replace(this_host(), home=Home(tmp_path / "woa's home"), python=python)


@pytest.mark.parametrize(
    ("version", "where"), [(4, "emulator"), pytest.param(7, "kit", marks=pytest.mark.extended)]
)
def test_cross_built_tests_run_on_the_device(version, where, request, tmp_path, spaced_host):
    kit = request.getfixturevalue(where)
    device = open_device(None, spaced_host)
    device.prepare()
    workspace = Workspace(tmp_path, version)
    request.addfinalizer(lambda: workspace.bazel("shutdown"))

    statuses = workspace.test(device, "shards", "crash", "dlls")
    assert statuses == {"shards": "PASSED", "crash": "FAILED", "dlls": "PASSED"}, workspace.said
    shard = workspace.output("shards/shard_2_of_2")
    assert (shard / "test.log").read_text().count("from the runfiles") == 2
    assert 'name="shard 1"' in (shard / "test.xml").read_text()
    with zipfile.ZipFile(shard / "test.outputs/outputs.zip") as extras:
        assert extras.read("extra.txt") == b"extra"
    crash = workspace.output("crash/test.log").read_text()
    assert "0xC0000005 STATUS_ACCESS_VIOLATION" in crash
    assert not log_says_device_lost(crash)

    statuses = workspace.test(device, "hang", "beside")
    assert statuses == {"hang": "TIMEOUT", "beside": "PASSED"}, workspace.said
    assert "hanging" in workspace.output("hang/test.log").read_text()
    assert soon(lambda: not processes_with(workspace.tag), 10)

    if kit:
        kit.stop()
        request.addfinalizer(kit.start)
        assert workspace.test(device, "crash") == {"crash": "FAILED"}
        assert log_says_device_lost(workspace.output("crash/test.log").read_text())
