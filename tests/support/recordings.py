"""Real Bazel's build events for tests/testing/trouble, and a project that replays them."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

from tests.support.cli import ROOT, woa_here
from woa.system.files import remove, write_file
from woa.system.host import this_host

RECORDINGS = ROOT / "tests/builders/bazel/events"
REPLAY = Path(__file__).with_name("replay.py")
TROUBLE = {
    "//tests:dot_test": "passed",
    "//trouble:crashes": "failed",
    "//trouble:fails": "failed",
    "//trouble:flaky": "flaky",
    "//trouble:hangs": "timed-out",
    "//trouble:shards": "failed",
    "//trouble:skipped": "skipped",
    "//trouble:unanalysable": "failed-to-build",
    "//trouble:unbuildable": "failed-to-build",
}
FAILURES = [label for label, status in TROUBLE.items() if status.startswith(("fail", "timed"))]


def lay_out(name, folder, drive="", console=""):
    """Put a recording's events, logs and exit code into `folder`, and return the events' file."""
    remove(folder / "out")
    shutil.copytree(RECORDINGS / "logs", folder / "out")
    uri = (folder / "out").as_uri().replace("file://", f"file://{drive}")
    text = (RECORDINGS / f"{name}.jsonl").read_text().replace("file://@OUT@", uri)
    code = re.search(r'"exitCode":\{[^}]*"code":(\d+)', text)
    write_file(folder / "exit-code", code[1] if code else "0")
    write_file(folder / "console", console)
    write_file(folder / "events.jsonl", text)
    return folder / "events.jsonl"


def statuses(report):
    return {test["label"]: test["status"] for test in report["tests"]}


def bazel_tests(folder):
    """The arguments of each `bazel test` that was replayed."""
    lines = (folder / "journal").read_text().splitlines() if (folder / "journal").exists() else []
    return [words for words in map(json.loads, lines) if "test" in words]


class Project:
    """A recipe for this machine, whose Bazel is replay.py."""

    def __init__(self, folder):
        self.folder, self.recipe = folder, folder / "tree/woa.toml"
        bazel = shlex.join([sys.executable, "-S", str(REPLAY)])
        write_file(folder / "bazel", f'#!/bin/sh\nexec {bazel} "$@"\n', executable=True)
        self.write_recipe()

    def write_recipe(self, extra="", target=None):
        write_file(
            self.recipe,
            f'name = "demo"\ntarget = "{target or this_host().name}"\nstages.preflight = []\n'
            f"tools.bazel.path = '{self.folder}'\nenv.REPLAY = '{self.folder}'\n"
            'bazel = { targets = ["//:all"], toolchain = "own" }\n'
            f'test.targets = ["//..."]\n{extra}',
        )

    def record(self, name, **options):
        return lay_out(name, self.folder, **options)

    def test(self, *arguments, code=0):
        return woa_here("test", self.recipe, *arguments, code=code)
