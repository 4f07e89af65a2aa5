"""The tensorflow recipe from its venv to `woa test --smoke`, with only a bundle's wheels.

woa runs as a Windows program under Wine, on the released x64 TensorFlow. That takes 4 GB of disk.
"""

import pytest

from tests.support.cache import pip
from tests.support.tensorflow import (
    RAGGED_FAULT,
    bundled_wheels,
    install_offline,
    packaged_wheel,
    write_wheel_recipe,
)
from tests.support.upstreams import numpy_wheel
from tests.support.wine import windows_path, windows_python, wine, wine_woa
from woa.builders.choose import load_project
from woa.bundle.wheels import gather_wheels
from woa.engine.session import Session
from woa.recipes.options import Options
from woa.system.files import remove
from woa.system.host import this_host
from woa.system.progress import SILENT

pytestmark = [pytest.mark.slow, pytest.mark.long, pytest.mark.timeout(7200)]


def test_the_smoke_test_passes_offline_and_only_with_our_patch(tmp_path):
    tree, home, python = tmp_path / "tree", tmp_path / "woa", windows_python("3.10")
    tree.mkdir()
    write_wheel_recipe(tree, python=windows_path(python))
    bundled_wheels(tree, home)

    def smoke(patched):
        packaged_wheel(tree, patched=patched)
        options = ["--smoke", "--json", "--offline"]
        env, code = {"WOA_HOME": windows_path(home)}, 0 if patched else 1
        return wine_woa("test", windows_path(tree), *options, env=env, code=code, timeout=3600)

    passed = smoke(patched=True)
    assert passed.json["totals"]["passed"] == 1 and "going on without" not in passed.err
    # The clean venv has what plain pip installs, and so no tensorboard.
    assert "tf.summary.write" in passed.err and "TensorFlow 2.8.0 on AMD64: accuracy" in passed.err

    (failed,) = smoke(patched=False).json["tests"]
    assert failed["first_error"].startswith(RAGGED_FAULT)

    # What the build asks of its venv: tensorboard's summaries, the linker's library, bdist_wheel.
    (venv,) = home.glob("work/*/venv")
    assert (venv / "libs/python310.lib").is_file()
    site = venv / "Lib/site-packages"
    # In a build, the first two come from Bazel. Installing the wheel for its tests brings the last.
    install_offline(site, home / "wheels", "protobuf", "absl-py", "setuptools<60")
    env = {"WINEPATH": windows_path(python / "Library/bin")}
    wine(venv / "Scripts/python.exe", "-c", "import tensorboard.summary.v2", env=env)
    (tmp_path / "setup.py").write_text("import setuptools\nsetuptools.setup(name='a', packages=[])")
    wine(venv / "Scripts/python.exe", "setup.py", "bdist_wheel", env=env, cwd=tmp_path)
    assert list(tmp_path.glob("dist/a-*.whl"))
    remove(tmp_path)


def test_the_bundle_for_arm64_holds_all_that_the_wheel_and_its_tests_require(tmp_path, home):
    """numpy, which takes many minutes to cross-build, is a stand-in."""
    links = numpy_wheel(tmp_path / "links").parent
    project = load_project("tensorflow", this_host(), Options(find_links=(links,)))
    recipe, wheels = project.recipe, home / "wheels"

    _, failures = gather_wheels(Session.of_recipe(project.toolset, SILENT, tmp_path / "logs"), None)

    assert failures == []
    target = ["--platform", "win_arm64", "--python-version", "3.10", "--only-binary", ":all:"]
    wanted = [*recipe.wheel.runtime, *recipe.wheel.require, *recipe.test.requirements]
    offline = ["--isolated", "download", "--no-index", "-f", wheels, "-d", tmp_path / "taken"]
    pip(*offline, *target, *wanted)
    pip(*offline, *target, "--no-deps", *recipe.python.optional)
    taken = {path.name.partition("-")[0] for path in (tmp_path / "taken").iterdir()}
    assert {"keras", "libclang", "portpicker", "tensorboard"} < taken
    assert not list(wheels.glob("*amd64.whl"))
