"""[cmake] on the rig, with the pinned CMake, Ninja and zig for Windows."""

import shutil

import pytest

from tests.builders.cmake.test_builder import PROJECT, RESULTS
from tests.support.cache import cached
from tests.support.cli import woa
from tests.support.recordings import statuses
from tests.support.rig.compilers import add_compiler
from tests.support.rig.machine import HOME, PROFILE, fresh_machine
from woa.store.pins import load_pins
from woa.store.store import Store
from woa.system.home import Home

pytestmark = [pytest.mark.slow, pytest.mark.long]
TREE = PROFILE / "my projé"


@pytest.fixture
def machine():
    pins = [load_pins().find(name, "windows-x64") for name in ("cmake", "ninja")]
    home = cached("cmake-for-windows", lambda folder: Store(Home(folder)).install(pins))
    with fresh_machine() as machine:
        machine.add(home / "tools", HOME / "tools")
        shutil.copytree(PROJECT, machine.path(TREE))
        yield machine


def test_an_x64_host_builds_for_arm64(machine, shared_home):
    add_compiler(machine, "arm64")
    machine.path(TREE / "woa.toml").write_text("[cmake]\n")

    machine.woa("build", "--offline", "-o", PROFILE / "the result", cwd=TREE)

    program = machine.path(PROFILE / "the result/bin/calc.exe")
    assert woa("run", program, "show").out.strip() == "1 + 2 = 3"


def test_ctest_runs_on_the_machine_itself(machine):
    add_compiler(machine, "x64")
    machine.path(TREE / "woa.toml").write_text('target = "windows-x64"\n[cmake]\n')

    machine.woa("build", "--offline", cwd=TREE)

    assert statuses(machine.woa("test", "--offline", "--json", cwd=TREE, code=1).json) == RESULTS
