"""Where Bazel's outputs are, and what stays of its events, with real Bazel."""

import subprocess
import sys

import pytest

from tests.support.builds import cleaning
from tests.support.cli import woa
from tests.support.probes import soon
from tests.support.small_project import SmallProject

pytestmark = pytest.mark.slow
BUILD = """\
genrule(name = "mode", outs = ["mode.txt"], cmd = "echo $(COMPILATION_MODE) > $@")
sh_test(name = "waits", srcs = ["waits.sh"], local = True)
"""
SETTINGS = {
    "build.commands": None,
    "bazel.targets": ["//:mode"],
    "bazel.toolchain": "own",
    "package.command": ["{interpreter}", "pack.py", "{wheels}", "bazel-bin/mode.txt"],
    "package.inputs": ["bazel-bin/mode.txt"],
    "test.targets": ["//:waits"],
    "target": "linux-x64",
}
TOKEN = "s3cr3t-0f-th3-cach3"


@pytest.mark.extended
def test_another_prefix_a_kill_and_a_clean(tmp_path, home):
    waits = f"#!/bin/sh\ncd '{tmp_path}'\ntouch waiting\nwhile [ ! -e go ]; do sleep 0.1; done\n"
    files = {"WORKSPACE": "", "BUILD": BUILD, "waits.sh": waits}
    project = SmallProject(tmp_path / "project", "path", files, SETTINGS)
    with cleaning(project.folder):
        assert project.build("--offline")["mode.txt"] == "fastbuild\n"
        flags = ["--", "-c", "opt", "--symlink_prefix=out-"]
        assert project.build("--offline", *flags)["mode.txt"] == "opt\n"

        header = f"--remote_header=Authorization=token {TOKEN}"
        test = ["test", project.folder, "--offline", "--device", "local", "--", header]
        with subprocess.Popen([sys.executable, "-m", "woa", *test], cwd=tmp_path) as process:
            assert soon(lambda: (tmp_path / "waiting").exists() or process.poll(), 600)
            assert process.poll() is None
            assert TOKEN in (project.workspace / "test-events.json").read_text()
            process.kill()
        written = [path for path in project.workspace.rglob("*") if path.is_file()]
        assert [path for path in written if TOKEN.encode() in path.read_bytes()] == []
        woa("status", project.folder)
        (tmp_path / "go").touch()
    assert [path for path in project.tree.iterdir() if path.is_symlink()] == []
