"""woa test --smoke with woa's own Python. tests/testing/test_real_bazel.py has the sample's."""

import pytest

from tests.support.builds import cleaning
from tests.support.cli import woa
from tests.support.wheelhouse import make_wheel

pytestmark = pytest.mark.slow

_RECIPE = """\
target = "windows-arm64"
stages.preflight = []
build.commands = [["true"]]
package.wheel = "*.whl"
test.smoke = "smoke.py"
"""


@pytest.mark.parametrize("device", ["emulator", "ssh"])
def test_the_script_runs_on_the_wheel_and_its_requirements(device, arm64, tmp_path, request):
    if device == "ssh":
        request.getfixturevalue("kit")
    recipe = tmp_path / "woa.toml"
    recipe.write_text(_RECIPE)
    make_wheel(tmp_path, "demo", requires=["helper"])
    make_wheel(tmp_path / "links", "helper")
    (tmp_path / "smoke.py").write_text(
        "import demo, helper, sysconfig\nraise ValueError(sysconfig.get_platform())\n"
    )
    options = [*arm64, "--offline", "--find-links", tmp_path / "links"]
    with cleaning(recipe):
        report = woa("test", recipe, "--smoke", *options, "--json", code=1).json
    assert "tests" in report, report
    (smoke,) = report["tests"]
    assert (smoke["status"], smoke["first_error"]) == ("failed", "ValueError: win-arm64")
