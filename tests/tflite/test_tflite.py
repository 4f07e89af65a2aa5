"""The tflite recipe, from Debian's tarballs to answers on the emulator.

Each test is one build and all that is asked of it, so that no worker waits for another's build.
"""

import json
import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pefile
import pytest

from tests.support.c_libraries import (
    check_msvcs_library,
    check_the_tests,
    declared_functions,
    exported_names,
)
from tests.support.cache import cached, call, pip, published_wheel
from tests.support.cli import woa
from tests.support.walkthroughs import follow

HERE = Path(__file__).parent
DLL = "tensorflowlite_c.dll"
NETWORK = "face_detection_short_range.tflite"
# The first kind takes minutes. The second multiplies empty matrices, which TensorFlow asserts on.
LEFT_OUT = "huge_im2col|dynamic_shapes"
# This model's floats come from 8-bit values, and XNNPACK may round to the next of those.
LIMITS = {"python-pc_conv.tflite": 0.005}
UNDEFINED_INSTRUCTION = bytes(4)
pytestmark = [pytest.mark.slow, pytest.mark.early]


@pytest.fixture(autouse=True)
def emulator(shared_home, monkeypatch):
    monkeypatch.delenv("WOA_DEVICE", raising=False)
    monkeypatch.setenv("CCACHE_DISABLE", "1")  # Each file is compiled once, so it would only cost.
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.mark.extended
@pytest.mark.timeout(3000)
def test_the_build_that_users_get(tmp_path):
    check(tmp_path, [])
    assert b".debug_info" not in (tmp_path / "tflite/bin" / DLL).read_bytes()


@pytest.mark.long
def test_the_unoptimised_build_with_its_assertions(tmp_path):
    check(tmp_path, ["--profile", "debug"])


def check(folder, options):
    out = folder / "tflite"
    built = woa("build", "tflite", "-o", out, "--json", *options).json
    tree = Path(built["workspace"], "src/tensorflow")
    sources = json.loads(Path(built["manifest"]).read_text())["sources"]
    assert all(source["archive"].startswith("Debian") for source in sources.values())

    licensed = {path.name for path in (out / "share/licenses").iterdir()}
    assert licensed >= {"LICENSE", "libc++", *(sources.keys() - {"tensorflow"})}

    check_the_api(out, folder)
    check_the_tests("tflite", *options)
    models = check_the_answers(out, tree, folder / "models")
    symbols = folder / "tflite.symbols" if (folder / "tflite.symbols").exists() else out
    check_the_neon_kernels(symbols / "bin" / DLL, models)

    graph = f"--graph={NETWORK}"
    once = ["--num_runs=1", "--warmup_runs=0", "--min_secs=0", "--warmup_min_secs=0"]
    timed = woa("run", out / "bin/benchmark_model.exe", graph, *once, cwd=models)
    assert "Inference (avg)" in timed.out + timed.err
    assert "XNNPACK" in timed.out + timed.err

    shutil.copy(tree / "tensorflow/lite/testdata/add.bin", folder)
    assert follow("tflite.md", folder, lambda line: as_built(line, options)) > 3


def as_built(command, options):
    """A command of the walk-through, for the profile that is built."""
    return " ".join([command, *options]) if re.match("woa (build|test)", command) else command


def check_the_api(out, folder):
    """The DLL exports what its headers declare and nothing else, and both linkers take it."""
    exported = exported_names(out / "bin" / DLL)
    assert exported == declared_functions(out, folder, r"TfLite\w+")
    assert {"TfLiteInterpreterInvoke", "TfLiteXNNPackDelegateCreate"} <= exported
    check_msvcs_library(out, folder, "tensorflowlite_c.lib", "TfLiteVersion")


def check_the_answers(out, tree, folder):
    """TensorFlow's test models and MediaPipe's networks agree with Linux."""
    folder.mkdir()
    for model in (tree / "tensorflow/lite").rglob("*.bin"):
        if model.read_bytes()[4:8] == b"TFL3" and not re.search(LEFT_OUT, model.name):
            shutil.copy(model, folder / f"{model.parent.parent.name}-{model.stem}.tflite")
    own = {path.name for path in folder.iterdir()}
    wheel = published_wheel("mediapipe==0.10.14", "manylinux2014_x86_64", "3.11")
    with zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            if name.endswith(".tflite"):
                (folder / Path(name).name).write_bytes(archive.read(name))
    models = on_linux("prepare", folder)
    assert len(own.intersection(models)) >= 50
    assert {NETWORK, "scaling_by_mean.tflite"} <= set(models)
    assert len(set(models) - own) > 10

    link = ["-I", out / "include", "-L", out / "lib", "-ltensorflowlite_c"]
    woa("cc", HERE / "run_models.c", *link, "-o", folder / "run_models.exe")
    shutil.copy(out / "bin" / DLL, folder)
    woa("run", "run_models.exe", *models, cwd=folder)

    distances = on_linux("compare", folder)
    assert list(distances) == models
    assert {name: gap for name, gap in distances.items() if not gap < LIMITS.get(name, 1e-3)} == {}
    return folder


def on_linux(verb, folder):
    litert = cached(
        f"litert-2.4.1-{sys.implementation.cache_tag}",
        lambda target: pip("install", "--target", target, "ai-edge-litert==2.4.1"),
    )
    env = {**os.environ, "PYTHONPATH": str(litert)}
    return json.loads(call(sys.executable, HERE / "linux_answers.py", verb, folder, env=env))


def check_the_neon_kernels(dll, models):
    """A network crashes once XNNPACK's NEON kernels trap, and not if its scalar ones do."""
    listing = call("llvm-nm-19", "--defined-only", dll)
    kernels = re.findall(r"(?m)^(\w+) [Tt] (xnn_f32_i?gemm\w*_ukernel_\w+)$", listing)

    def run_with_traps(is_chosen, code):
        with pefile.PE(dll, fast_load=True) as image:
            base = image.OPTIONAL_HEADER.ImageBase
            places = [
                image.get_offset_from_rva(int(address, 16) - base)
                for address, name in kernels
                if is_chosen(name)
            ]
        content = bytearray(dll.read_bytes())
        for place in places:
            content[place : place + 4] = UNDEFINED_INSTRUCTION
        (models / DLL).write_bytes(content)
        return woa("run", "run_models.exe", NETWORK, cwd=models, code=code)

    run_with_traps(lambda name: "neon" not in name, 0)
    crashed = run_with_traps(lambda name: "neon" in name, None)
    assert crashed.code != 0
    assert re.search(r"illegal instruction.*xnn_f32_i?gemm\w+neon", crashed.err), crashed.err
