"""TensorFlow Lite through real Bazel 4.2 and woa's toolchain, unoptimised and without XNNPACK."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support.builds import cleaning
from tests.support.cache import CACHE
from tests.support.cli import woa
from tests.support.tflite_bazel import lay_out_sources
from woa.formats.pe import exports_of
from woa.system.files import remove

pytestmark = [pytest.mark.slow, pytest.mark.long]
FILES = Path(__file__).with_name("tflite_bazel")
OPTIONS = ("--offline", "--jobs=1", "--disk-cache", CACHE / "tflite-bazel-cache")


@pytest.fixture
def tree(shared_home, tmp_path):
    folder = tmp_path / "project"
    tree = lay_out_sources(folder)
    shutil.copy(FILES / "woa.toml", folder)
    (folder / "bazel").symlink_to(shutil.which("bazel-4"))
    with cleaning(folder):
        yield tree
    remove(folder)


def test_the_dll_runs_a_model_and_the_trees_tests_pass(tree, tmp_path):
    woa("build", tree.parent, "-o", tmp_path / "dist", *OPTIONS)

    dll = tmp_path / "dist/tensorflow/lite/c/tensorflowlite_c.dll"
    assert all(export.name.startswith("TfLite") for export in exports_of(dll))
    program = dll.with_name("triple.exe")
    woa("cc", f"-I{tree}", FILES / "triple.c", dll.with_suffix(".lib"), "-o", program)
    ran = woa("run", program, tree / "tensorflow/lite/testdata/add.bin")
    assert ran.out.split() == ["2.14.1", "4.5", "-6", "300"]

    report = woa("test", tree.parent, *OPTIONS).out

    assert dict(re.findall(r"(?m)^//\S+:(\w+) +passed +[\d.]+ s *(\d*)", report)) == {
        "array_test": "18",
        "c_test": "",
        "common_test": "29",
        "cpu_backend_threadpool_test": "3",
    }
