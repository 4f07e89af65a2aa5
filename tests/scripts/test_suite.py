"""The test suite's own settings."""

import shutil
import subprocess
import sys

import pytest

from tests.support.cli import ROOT
from tests.support.visual_studio import script

PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
SAMPLES = """\
import time
import pytest

def test_usual():
    pass

@pytest.mark.extended
def test_needs_privileges():
    pass

@pytest.mark.long
def test_too_slow_for_ci():
    pass

@pytest.mark.timeout(0.2)
def test_stuck():
    time.sleep(2)
"""


def summary(*argv):
    result = subprocess.run(argv, cwd=ROOT, capture_output=True, text=True)
    return result.stdout.splitlines()[-1].rpartition(" in ")[0]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "1 failed, 1 passed, 2 deselected"),
        (["-m", "long"], "1 passed, 3 deselected"),
        (["-p", "no:timeout"], "2 passed, 2 deselected"),
    ],
)
def test_costly_tests_are_left_out_and_stuck_ones_stopped(options, expected, tmp_path):
    (tmp_path / "test_samples.py").write_text(SAMPLES)
    assert summary(*PYTEST, "-c", "pyproject.toml", *options, tmp_path) == expected


def test_ctrl_c_is_tested_in_a_background_job_too():
    test = "tests/system/test_process.py::test_ctrl_c_lets_the_child_tidy_up_and_stops_the_rest"
    assert summary("sh", "-c", '"$@" & wait', "sh", *PYTEST, "--timeout=60", test) == "1 passed"


@pytest.mark.parametrize(
    ("options", "said"),
    [([], "install autoconf"), (["--long"], "install autoconf"), (["--quick"], "install bazel-b")],
)
def test_the_script_names_what_it_cannot_install_before_it_starts(options, said, tmp_path):
    for name in ("bash", "dirname", "grep"):
        (tmp_path / name).symlink_to(shutil.which(name))
    script(tmp_path / "id", "echo 1000")
    script(tmp_path / "apt-get", "exit 9")

    argv = ["bash", ROOT / "scripts/test.sh", *options]
    result = subprocess.run(argv, env={"PATH": str(tmp_path)}, capture_output=True, text=True)

    assert result.returncode == 1 and said in result.stderr
