"""The released x64 TensorFlow 2.8.0, in place of the wheel that the tensorflow recipe builds.

It is the release nearest to the patched commit, and runs on Windows Python 3.10 under Wine.
"""

import shutil
import sys
import zipfile

from tests.support.cache import call, published_wheel
from tests.support.cli import woa
from tests.support.wine import wine_python
from woa.patching.apply import apply_patch
from woa.recipes.load import load_recipe
from woa.system.resources import PACKAGE, PATCHES

SMOKE_SCRIPT = PACKAGE / "recipes" / "tensorflow_smoke.py"
RAGGED_PATCH = PATCHES / "tensorflow/ragged-np-object.patch"
RAGGED_FAULT = "AttributeError: module 'numpy' has no attribute 'object'"
_RAGGED = "tensorflow/python/ops/ragged/ragged_tensor.py"
_SUMMARY = "tensorflow/python/summary/summary.py"
# Where the release's requirements differ from those of the commit.
_COMMITS_REQUIREMENTS = {
    b"tf-estimator-nightly (==2.8.0.dev2021122109)": b"tensorflow-estimator (<2.9,>=2.8.0rc0)",
    b"tensorboard (<2.9,>=2.8)": b"tensorboard (<2.8,>=2.7)",
    b"Requires-Dist: setuptools": b"Requires-Dist: setuptools (<60)",
}


def packaged_wheel(folder, *, patched):
    """The release with the commit's requirements, and with an outright import of tensorboard."""
    released = published_wheel("tensorflow-cpu==2.8.0", "win_amd64", "3.10")
    metadata, edited = "tensorflow_cpu-2.8.0.dist-info/METADATA", folder / "edited"
    with zipfile.ZipFile(released) as archive:
        archive.extractall(edited, [metadata, _RAGGED, _SUMMARY])
    for old, new in _COMMITS_REQUIREMENTS.items():
        _replace(edited / metadata, old, new)
    first = b"from google.protobuf import"
    _replace(edited / _SUMMARY, first, b"from tensorboard.summary import v2\n" + first)
    if patched:
        apply_patch(RAGGED_PATCH, edited)
    wheel = shutil.copyfile(released, folder / released.name)
    call("zip", "-q", wheel, metadata, _RAGGED, _SUMMARY, cwd=edited)
    return wheel


def _replace(file, old, new):
    text = file.read_bytes()
    assert text.count(old) == 1, (file, old)
    file.write_bytes(text.replace(old, new))


def write_wheel_recipe(folder, python=""):
    """The tensorflow recipe from packaging on, for a wheel that lies in `folder`."""
    hosts = '["windows-x64"]'
    stages = ("python", "configure", "build", "package", "wheel-fix", "audit", "test")
    unused = [name for name in load_recipe("tensorflow").tools if name != "python"]
    lines = [
        'extends = "tensorflow"\ntarget = "windows-x64"',
        *(f"stages.{name} = {hosts}" for name in stages),
        *(f"stages.{name} = []" for name in ("preflight", "bazel", "zip-repair")),
        *(f"tools.{name}.hosts = []" for name in unused),
        f"tools.python = {{ path = '{python or folder}', hosts = {hosts} }}",
        "env.PATH = '{python}/Library/bin'",
        "visual-studio = { year = 0, vcvars = [] }",
        f'sources.tensorflow = {{ path = ".", patches = [], hosts = {hosts} }}',
        'sources.bazel.hosts = []\nbazel-from-source.source = ""',
        'configure = { command = [], links = { "py_test_dir/tensorflow" = "" } }',
        'bazel.targets = []\ntest.targets = []\nbuild.commands = [["cmd", "/c", "exit"]]',
        'package = { zip = "", command = [], inputs = [], wheel = "*.whl" }',
    ]
    (folder / "woa.toml").write_text("\n".join(lines))


def bundled_wheels(folder, home):
    """Make a bundle of the recipe in `folder`, import it into `home`, and return its wheels."""
    bundle = folder / "stick/tensorflow.7z"
    made = woa("bundle", "create", folder, "-o", bundle, "--json").json
    assert not [gap for gap in made["missing"] if "wheel" in gap.partition(":")[0]]
    woa("bundle", "import", bundle, env={"WOA_HOME": home})
    return home / "wheels"


def install_for_windows(wheel, site, *others):
    """Install the wheel, what it declares and `others` into `site`, and return that folder."""
    _install(site, "--only-binary", ":all:", wheel, *others)
    return site


def install_offline(site, wheels, *arguments):
    _install(site, "--no-cache", "--offline", "--no-index", "--find-links", wheels, *arguments)


def _install(site, *arguments):
    """uv reads markers for the target, where pip would read them for this machine."""
    target = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", "3.10"]
    uv = [sys.executable, "-m", "uv", "pip", "install", "--python", sys.executable]
    call(*uv, *target, "--target", site, *arguments)


def smoke_under_wine(site, code=0):
    """Run the recipe's smoke script on `site` alone."""
    # -S hides the packages of the shared Python itself.
    return wine_python("-S", SMOKE_SCRIPT, version="3.10", path=[site], cwd=site.parent, code=code)


def train_under_wine(site):
    """What the smoke script prints when it passes."""
    return smoke_under_wine(site).out
