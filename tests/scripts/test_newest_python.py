"""woa on a real Python 3.15, for which py7zr's decoders have no wheels."""

import os
import subprocess

import pytest

from tests.support.cache import call, conda_environment, pip
from tests.support.cli import ROOT, Outcome, checked
from tests.support.pinned import write_pins
from tests.support.small_project import SmallProject
from woa.system.files import write_file

IMPORT_ALL = """\
import importlib, pkgutil, woa
for module in pkgutil.walk_packages(woa.__path__, "woa."):
    if not {"guest", "sample", "tensorflow_smoke"} & set(module.name.split(".")):
        importlib.import_module(module.name)
"""


@pytest.mark.slow
@pytest.mark.extended
def test_it_installs_from_wheels_and_lacks_only_what_needs_py7zr(tmp_path):
    base = conda_environment("linux-python-3.15", "python=3.15") / "bin/python"
    call(base, "-m", "venv", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    pip("--python", python, "install", "--only-binary=:all:", "--no-compile", ROOT)

    def woa(*arguments, code=0, **env):
        argv = [python.with_name("woa"), *arguments, "--json"]
        how = {"cwd": tmp_path, "env": os.environ | env, "capture_output": True, "text": True}
        result = subprocess.run(argv, **how)
        return checked(Outcome(result.returncode, result.stdout, result.stderr), code)

    call(python, "-I", "-W", "error", "-c", IMPORT_ALL)
    project = SmallProject(tmp_path / "project", "archive")
    assert woa("build", project.folder, "--offline").json["wheel"].endswith(".whl")

    write_file(tmp_path / "top/a.txt", "a")
    call("7z", "a", "a.7z", "top", cwd=tmp_path)
    pin = {"name": "a", "version": "1", "platform": "any", "urls": ["a.7z"], "marker": "a.txt"}
    install = ["toolchain", "install", "a", "--pins", write_pins(tmp_path / "pins.toml", pin)]
    assert woa(*install, code=1, PATH="").error_id == "tool-missing"
    woa(*install)
    assert woa("bundle", "import", "a.7z", code=1).error_id == "py7zr-missing"
    create = ["bundle", "create", project.folder, "-o", "b.7z", "--offline"]
    assert woa(*create, code=1).error_id == "py7zr-missing"
