"""install-wheel and --smoke, with this machine's own Python and real pip."""

import sys
from pathlib import Path

import pytest

from tests.support.cache import call
from tests.support.wheelhouse import isolate_pip, make_wheel
from woa.system.files import write_file

pytestmark = pytest.mark.slow
PYTHON = Path(sys.executable).resolve()
WHEEL = 'package.wheel = "*.whl"\n'
VENV = f"""\
tools.python = {{ path = '{PYTHON.parent}', program = "{PYTHON.name}" }}
python.version = "{sys.version_info[0]}.{sys.version_info[1]}"
python.requirements = ["numpy==1.0"]
test.install-wheel = true
"""


@pytest.fixture
def links(project, monkeypatch):
    isolate_pip(monkeypatch)
    folder = project.folder / "links"
    for name, version in (("numpy", "1.0"), ("numpy", "2.0"), ("helper", "1.0")):
        make_wheel(folder, name, version, files={f"{name}.py": f"version = {version}"})
    # The newest helper would bring another numpy with it.
    make_wheel(folder, "helper", "2.0", ["numpy>=2"], files={"helper.py": "version = 2.0"})
    return ["--find-links", folder]


def build_wheel(project, edition):
    files = {"demo.py": f"import helper, numpy\nedition = {edition}\n"}
    make_wheel(project.recipe.parent, "demo", "1.0", ["numpy", "helper"], files=files)


@pytest.mark.extended
def test_the_wheel_and_its_requirements_go_in_and_numpy_stays(project, links, home):
    project.write_recipe(WHEEL + VENV)
    project.record("cached-4")
    probe = "from demo import *; print(edition, helper.version, numpy.version)"
    for edition in (1, 2):
        build_wheel(project, edition)
        project.test(*links)
        (python,) = home.glob("work/*/venv/bin/python")
        assert call(python, "-I", "-c", probe).split() == [str(edition), "1.0", "1.0"]


@pytest.mark.extended
def test_what_only_the_tests_require_goes_in_when_it_is_added(project, links, home):
    make_wheel(links[1], "picker", "1.0", ["numpy"], files={"picker.py": "import numpy"})
    project.record("cached-4")
    build_wheel(project, 1)
    for requirements in ("[]", '["picker>=1"]'):
        project.write_recipe(f"{WHEEL}{VENV}test.requirements = {requirements}")
        project.test(*links, "--offline")
    (python,) = home.glob("work/*/venv/bin/python")
    assert call(python, "-I", "-c", "import picker; print(picker.numpy.version)") == "1.0\n"


def test_a_failing_smoke_script_is_reported(project, links, home):
    script = "import demo\nprint('imported')\nimport pytest\n"
    write_file(project.recipe.with_name("smoke.py"), script)
    project.write_recipe(WHEEL + 'test.smoke = "smoke.py"')
    build_wheel(project, 1)
    (smoke,) = project.test("--smoke", "--json", *links, code=1).json["tests"]
    assert smoke["status"] == "failed"
    assert smoke["first_error"] == "ModuleNotFoundError: No module named 'pytest'"
    assert "\nimported\n" in Path(smoke["log"]).read_text()
    assert not list(home.glob("work/*/scratch*"))
