"""The sample's workspace by itself. The pipeline's tests build it with Bazel."""

import shutil
import sys
import zipfile

import pytest

from tests.support.cache import call
from tests.support.cli import woa
from tests.support.cross import attempt
from woa.system.resources import PACKAGE, PATCHES

SAMPLE = PACKAGE / "recipes/sample"
PACK = [sys.executable, SAMPLE / "tools/build_wheel.py"]


@pytest.mark.slow
def test_only_the_patch_lets_it_compile_for_arm64(shared_home, tmp_path):
    tree = shutil.copytree(SAMPLE, tmp_path / "sample")
    compile_it = ["c++", "-fsyntax-only", "-I", tree, tree / "kernels/dot.cc"]

    assert "xmmintrin.h" in woa(*compile_it, code=1).err
    call("git", "apply", PATCHES / "sample/neon.patch", cwd=tree)
    woa(*compile_it)


def test_the_same_files_give_the_same_wheel(tmp_path):
    names = ["python/woa_sample/__init__.py", "kernels/kernels.dll", "kernels/describe.exe"]
    for label, entries in (("a", names), ("b", [*names[::-1], "x.zip"]), ("short", names[:1])):
        with zipfile.ZipFile(tmp_path / f"{label}.zip", "w") as archive:
            for name in entries:
                archive.writestr(f"runfiles/woa_sample/{name}", name)

    for label in "ab":
        call(*PACK, tmp_path / f"{label}.zip", tmp_path / label)
    refused = attempt(*PACK, tmp_path / "short.zip", tmp_path / "short")

    first, second = tmp_path.glob("*/*-win_arm64.whl")
    assert first.read_bytes() == second.read_bytes()
    assert (refused.code, "has no kernels.dll" in refused.out) == (1, True)
