"""TensorFlow's tree as a Bazel project of woa's, with Debian's sources for what Lite downloads."""

import shutil
import tarfile

from tests.support.cli import ROOT
from tests.support.debian_sources import upstream_source
from tests.support.tensorflow_tree import tree_for_bazel_4
from tests.support.wheelhouse import published_sdist
from woa.patching.apply import apply_patch
from woa.system.resources import PATCHES

# Each repository's source package and suite.
_FROM_DEBIAN = {
    "bazel_skylib": ("bazel-skylib", "bookworm"),
    "platforms": ("bazel-platforms", "trixie"),
    "com_google_absl": ("abseil", "bookworm"),
    "com_google_googletest": ("googletest", "bookworm"),
    "cpuinfo": ("cpuinfo", "trixie"),
    "gemmlowp": ("gemmlowp", "trixie"),
    "ruy": ("ruy", "trixie"),
    "pthreadpool": ("pthreadpool", "trixie"),
    "FXdiv": ("fxdiv", "trixie"),
    "FP16": ("fp16", "trixie"),
    "eigen_archive": ("eigen3", "trixie"),
    "farmhash_archive": ("farmhash", "trixie"),
    "fft2d": ("oourafft", "forky"),
    "flatbuffers": ("flatbuffers", "trixie"),
}
# What TensorFlow's WORKSPACE would add to them, from its third_party.
_ADDED = {
    "FP16/BUILD.bazel": "FP16/FP16.BUILD",
    "eigen_archive/BUILD.bazel": "eigen3/eigen_archive.BUILD",
    "farmhash_archive/BUILD.bazel": "farmhash/farmhash.BUILD",
    "fft2d/BUILD.bazel": "fft2d/fft2d.BUILD",
    "flatbuffers/BUILD.bazel": "flatbuffers/flatbuffers.BUILD",
    "flatbuffers/build_defs.bzl": "flatbuffers/build_defs.bzl",
    "ml_dtypes/ml_dtypes/BUILD.bazel": "py/ml_dtypes/ml_dtypes.BUILD",
}
_PATCHES = (
    PATCHES / "tflite/tensorflow-abs.patch",
    ROOT / "tests/long/tflite_bazel/windows-arm64.patch",
)


def lay_out_sources(folder):
    """Put each source in a folder of its repository's name, and return TensorFlow's."""
    repositories = {name: folder / name for name in _FROM_DEBIAN}
    for name, package in _FROM_DEBIAN.items():
        shutil.copytree(upstream_source(*package), folder / name, symlinks=True)
    with tarfile.open(published_sdist("ml_dtypes==0.2.0")) as archive:
        archive.extractall(folder)
    repositories["ml_dtypes"] = (folder / "ml_dtypes-0.2.0").rename(
        folder / "ml_dtypes"
    ) / "ml_dtypes"
    tree = tree_for_bazel_4(folder / "tensorflow", repositories)
    for added, original in _ADDED.items():
        shutil.copyfile(tree / "third_party" / original, folder / added)
    for patch in _PATCHES:
        apply_patch(patch, tree)
    # This snapshot of ruy names its licence by a label that only Google has.
    for build in (folder / "ruy").rglob("BUILD"):
        build.write_text(build.read_text().replace("//third_party/ruy:license", "//:license"))
    (folder / "ruy/BUILD").write_text(
        'filegroup(name = "license", visibility = ["//visibility:public"])'
    )
    return tree
