"""[build], with and without [toolchain], on real build systems."""

import json
import shutil

import pytest

from tests.support.cli import woa, woa_here
from tests.support.cross import PROJECT, home_with_a_space
from tests.support.recordings import statuses
from woa.formats.pe import machine_of

MAKEFILE = "hello.exe: hello.c\n\t$(CC) hello.c -o hello.exe\ncheck:\n\t./hello.exe $(WORDS)\n"
BASH = ["bash", "-c", "./hello.exe"]
HELLO = "int main(int count, char **words) { return count - 1; }\n"


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.setenv("WOA_HOME", str(home_with_a_space()))
    monkeypatch.delenv("WOA_DEVICE", raising=False)
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    woa("clean", tmp_path)


@pytest.mark.slow
def test_make_is_refused_until_it_has_the_cross_compiler(tree):
    (tree / "Makefile").write_text(MAKEFILE)
    (tree / "hello.c").write_text(HELLO)
    (tree / "woa.toml").write_text('build.commands = [["make"]]\n')
    for _ in range(2):
        refused = woa("build", "--json", code=1)
        assert refused.error_id == "wrong-machine" and "[toolchain]" in refused.json["error"]["fix"]
    tests = [["hello.exe"], ["{tree}/hello.exe", "fail"], ["test", "-f", "hello.exe"], ["absent"]]
    tests += [
        ["make", "check"],
        ["make", "check", "WORDS=fail"],
        ["env", "-u", "LD_PRELOAD", *BASH],
    ]
    (tree / "woa.toml").write_text(
        f'build.commands = [["make"]]\ntest.commands = {json.dumps(tests)}\n[toolchain]\n'
    )

    report = woa("test", "--json", code=1).json

    assert machine_of(tree / "hello.exe") == "arm64"
    assert statuses(report) == {
        "hello.exe": "passed",
        "{tree}/hello.exe fail": "failed",
        "test -f hello.exe": "passed",
        "absent": "failed",
        "make check": "passed",
        "make check WORDS=fail": "failed",
        "env -u LD_PRELOAD bash -c ./hello.exe": "failed",
    }
    cut_off = [test["label"] for test in report["tests"] if "not reach" in str(test["first_error"])]
    assert cut_off == ["env -u LD_PRELOAD bash -c ./hello.exe"]
    assert woa("test", "--failed", "--json", code=1).json["totals"]["total"] == 4


@pytest.mark.slow
@pytest.mark.parametrize(
    "commands",
    [
        [
            ["cmake", "-S", "..", "-G", "Ninja", "-DCMAKE_TOOLCHAIN_FILE={cmake-toolchain}"],
            ["ninja", "fails"],
        ],
        [
            [
                "{interpreter}",
                "-m",
                "mesonbuild.mesonmain",
                "setup",
                "..",
                "--cross-file={meson-cross-file}",
            ],
            ["ninja", "fails.exe"],
        ],
        [["{cc}", "-c", "../fails.c"], ["{cxx}", "fails.o", "-o", "fails.exe"]],
    ],
)
def test_each_placeholder_gives_the_cross_compiler(tree, commands):
    shutil.copytree(PROJECT, tree, dirs_exist_ok=True)
    (tree / "woa.toml").write_text(
        f'[toolchain]\n[build]\nfolder = "out"\ncommands = {json.dumps(commands)}\n'
    )
    woa("build")
    assert machine_of(tree / "out/fails.exe") == "arm64"


def test_a_recipes_own_variables_and_placeholders_win(tmp_path):
    (tmp_path / "woa.toml").write_text(
        'vars.cc = "mine"\nenv.CC = "{cc}"\nbuild.commands = [["make"]]\n[toolchain]\n'
    )
    env = woa_here("toolchain", "env", tmp_path, "--host", "linux-arm64", "--json").json["env"]
    assert env["CC"] == "mine" and env["CXX"].endswith("/c++")


def test_an_edit_during_a_run_has_the_configure_script_run_again(tree):
    """The build's command stands for the user who edits."""
    (tree / "setting").write_text("old")
    recipe = 'stages.preflight = []\nconfigure.command = ["cp", "setting", "configured"]\n'
    (tree / "woa.toml").write_text(
        recipe + 'build.commands = [["sed", "-i", "/old/cnew", "setting"]]'
    )
    for expected in ("old", "new"):
        woa("build")
        assert (tree / "configured").read_text().strip() == expected
