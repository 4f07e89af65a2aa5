"""The tensorflow recipe on a real tree: Debian's copy of TensorFlow 2.14.1, with real Bazel 4.2.

No registry has the patched commit, nor what TensorFlow's WORKSPACE downloads. So Bazel gets empty
stand-ins for those repositories, with which it can load the packages but not analyse them.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.cache import call
from tests.support.cli import woa
from tests.support.tensorflow_tree import tree_for_bazel_4
from woa.system.files import remove

pytestmark = [pytest.mark.slow, pytest.mark.long]
_RECIPE = """\
extends = "tensorflow"
stages = {{ preflight = [], bazel = [], python = [], {on_linux} }}
sources.bazel.hosts = []
sources.tensorflow = {{ path = "tf", hosts = ["linux-x64"], patches = [] }}
bazel-from-source.source = ""
python.version = ""
test.install-wheel = false
configure.env.PYTHON_LIB_PATH = "{{work}}"
bazel.stub-rules = true
[tools]
bazel = {{ path = "{folder}", version = "4.2.3", on-path = true }}
jdk.hosts = []
msys2.hosts = []
"""


def bazel_command(plan, verb):
    steps = [step for stage in plan["stages"] for step in stage["steps"]]
    commands = [command for step in steps for command in step.get("commands", [step])]
    return [command for command in commands if verb in command.get("argv", ())][-1]


@pytest.fixture
def tree(tmp_path):
    tree = tree_for_bazel_4(tmp_path / "tf", {})
    # The config of the Arm commit.
    with (tree / ".bazelrc").open("a") as file:
        file.write("build:win_arm64 --cpu=x64_arm64_windows --compiler=clang-cl\n")
    # Debian's `bazel` is a wrapper that obeys .bazelversion.
    (tmp_path / "bazel").symlink_to(shutil.which("bazel-4"))
    stages = ("tools", "sources", "patch", "configure", "build", "zip-repair", "package")
    on_linux = ", ".join(f'{name} = ["linux-x64"]' for name in (*stages, "wheel-fix", "audit"))
    (tmp_path / "woa.toml").write_text(_RECIPE.format(on_linux=on_linux, folder=tmp_path))
    yield tree
    woa("clean", tmp_path)
    remove(tmp_path)


def test_configure_then_bazel_selects_the_guides_tests(tree):
    here = [tree.parent, "--offline"]

    woa("bootstrap", *here)

    configured = (tree / ".tf_configure.bazelrc").read_text()
    assert f'PYTHON_BIN_PATH="{Path(sys.executable).parent}' in configured
    assert "--copt=/W0" in configured and "--config=cuda" not in configured
    assert (tree / "py_test_dir/tensorflow").samefile(tree / "tensorflow")

    local = woa("build", *here, "--dry-run", "--json").json
    build = bazel_command(local, "build")
    start = build["argv"][: build["argv"].index("build")]
    on_a_kit = woa("test", "tensorflow", "--dry-run", "--host", "windows-arm64", "--json").json
    argv = bazel_command(on_a_kit, "test")["argv"]
    workspace = on_a_kit["workspace"].replace("\\", "/")
    words = [word.replace(workspace, local["workspace"]) for word in argv[argv.index("test") + 1 :]]
    only_load = [*start, "test", "--noanalyze", "--nobuild", *words]

    loaded = subprocess.run(only_load, cwd=tree, env=build["env"], capture_output=True, text=True)

    errors = [line for line in loaded.stderr.splitlines() if line.startswith("ERROR")]
    assert errors[:3] == ["ERROR: Couldn't start the build. Unable to run tests"]
    events = Path(local["workspace"], "test-events.json").read_text().splitlines()
    (expanded,) = (event for event in map(json.loads, events) if "pattern" in event["id"])
    selected = {child["targetConfigured"]["label"] for child in expanded["children"]}
    query = [*start, "query", "--output=xml", "--xml:default_values", f"tests({words[-1]})"]
    tests = ElementTree.fromstring(call(*query, cwd=tree, env=build["env"]))
    assert selected == {test.get("name") for test in tests if is_in_the_guides_suite(test)}
    print(f"{len(selected)} of {len(tests)} tests")
    assert 700 < len(selected) < len(tests)


def is_in_the_guides_suite(test):
    tags = {tag.get("value") for tag in test.findall("list[@name='tags']/string")}
    left_out = {"no_pip", "no_windows", "no_oss", "gpu", "tpu", "v1only", "manual"}
    size = test.find("string[@name='size']").get("value")
    return test.get("class") == "py_test" and size in ("small", "medium") and not tags & left_out
