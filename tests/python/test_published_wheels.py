"""Wheels that others built with MSVC give the same answers on the emulator as on Linux."""

import json
import zipfile
import zlib
from pathlib import Path

import pytest

from tests.support.arm64_python import linux_python
from tests.support.cache import cached, call, pip, published_wheel
from tests.support.cli import woa

pytestmark = pytest.mark.slow

PACKAGES = ["numpy==2.5.5", "pillow==13.0.0", "cryptography==51.0.1", "ai-edge-litert==2.4.1"]
SCRIPT = Path(__file__).with_name("published.py")
# Google's BlazeFace, and a photograph of Grace Hopper.
INPUTS = {
    "mediapipe==0.10.14": "mediapipe/modules/face_detection/face_detection_short_range.tflite",
    "matplotlib==3.9.2": "matplotlib/mpl-data/sample_data/grace_hopper.jpg",
}


@pytest.mark.extended
def test_numpy_pillow_cryptography_and_litert_agree_with_linux(arm64, tmp_path):
    inputs = [
        zipfile.ZipFile(published_wheel(package, "win_amd64", "3.11")).extract(member, tmp_path)
        for package, member in INPUTS.items()
    ]
    site = cached(
        f"linux-packages-{zlib.crc32(repr(PACKAGES).encode()):08x}",
        lambda folder: pip("--python", linux_python(), "install", "-t", folder, *PACKAGES),
    )
    linux = json.loads(call(linux_python(), SCRIPT, *inputs, env={"PYTHONPATH": str(site)}))
    (tmp_path / "requirements.txt").write_text("\n".join(PACKAGES))
    command = ["python", *arm64, "-r", "requirements.txt", "--timeout", 900, "--", SCRIPT, *inputs]
    windows = json.loads(woa(*command, cwd=tmp_path).out)

    assert len(linux["numpy"]) > 100 and windows["numpy"] == pytest.approx(linux["numpy"], rel=1e-9)
    assert windows["pillow"] == linux["pillow"]
    assert windows["cryptography"] == linux["cryptography"]
    theirs, ours = linux["model"], windows["model"]
    assert theirs["score"] > 1, "the model found no face"
    assert ours["anchor"] == theirs["anchor"]
    assert [ours["score"], *ours["box"]] == pytest.approx(
        [theirs["score"], *theirs["box"]], abs=1e-3
    )
