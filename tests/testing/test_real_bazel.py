"""The sample and some tests that go wrong: real Bazel, the emulator and a real sshd."""

import secrets
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.arm64_python import arm64_python
from tests.support.cli import ROOT, woa
from tests.support.probes import processes_with, soon
from tests.support.recordings import TROUBLE, statuses
from tests.support.sshd import Sshd

pytestmark = pytest.mark.slow
SAMPLE = {f"//tests:{name}_test": "passed" for name in ("data", "dll", "dot")}
RECIPE = """\
extends = "sample"
test.targets = ["{inherited}", "//trouble/..."]
test.flags = ["--test_timeout=10,300,300,300", "--test_tag_filters=-gpu"]
"""


@pytest.mark.extended
def test_on_the_emulator_and_then_over_ssh(tmp_path, shared_home, request):
    tree, recipe, junit = tmp_path / "tree", tmp_path / "woa.toml", tmp_path / "junit.xml"
    shutil.copytree(ROOT / "woa/recipes/sample", tree)
    shutil.copytree(Path(__file__).with_name("trouble"), tree / "trouble")
    tag, build = secrets.token_hex(), tree / "trouble/BUILD"
    build.write_text(build.read_text().replace("@TAG@", tag).replace("@MARKER@", f"{tmp_path}/m"))
    recipe.write_text(RECIPE)
    request.addfinalizer(lambda: woa("clean", recipe))
    command = ["test", recipe, "--source", tree, "--json"]

    report = woa(*command, "--junit", junit, code=1).json
    assert statuses(report) == SAMPLE | TROUBLE
    assert (report["device"], report["problem"]) == ("emulator", None)
    errors = {test["label"]: test["first_error"] for test in report["tests"]}
    assert "STATUS_ACCESS_VIOLATION" in errors["//trouble:crashes"]
    assert "trouble.c:10: error" in errors["//trouble:fails"]
    assert "limit of 10 s" in errors["//trouble:hangs"]
    assert "undeclared identifier" in errors["//trouble:unbuildable"]
    assert ElementTree.parse(junit).getroot().get("failures") == "4"
    assert soon(lambda: not processes_with(tag), 10)
    library = tree / "bazel-bin/kernels/kernels.dll"
    linked = library.stat().st_mtime_ns

    names = ("crashes", "fails", "hangs", "shards", "unanalysable", "unbuildable")
    build.write_text(
        "".join(f'test_suite(name = "{n}", tests = ["//tests:dot_test"])\n' for n in names)
    )
    report = woa(*command, "--failed").json
    assert [(test["label"], test["cached"]) for test in report["tests"]] == [
        ("//tests:dot_test", True)
    ]

    smoke = woa(*command, "--smoke", "--python-root", arm64_python())
    assert statuses(smoke.json) == {"smoke": "passed"} and smoke.json["device"] == "emulator"
    assert "woa_sample works, with NEON" in smoke.err

    with Sshd(tmp_path) as kit:
        report = woa(*command, "--device", kit.device, env=kit.env).json
        assert statuses(report) == SAMPLE and report["totals"]["cached"] == 0
        assert kit.bytes_received()
        assert library.stat().st_mtime_ns == linked, "the tests' flags rebuilt something"
        error = woa(*command, "--smoke", "--device", kit.device, env=kit.env, code=1).json["error"]
        assert "has no Python for win-arm64" in error["message"]
        refusal = woa("test", "tensorflow", "--device", kit.device, env=kit.env, code=1).err
        assert r"has no woa, in C:\woa\venv or on PATH" in refusal
