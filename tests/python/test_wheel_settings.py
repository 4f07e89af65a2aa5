"""What woa wheel build makes of a project's settings and its own options."""

import random
import subprocess
from pathlib import Path, PureWindowsPath

import pytest

from tests.support.cli import woa_here
from tests.support.wheelhouse import write_project
from woa.errors import UsageError
from woa.python.interpreter import short_version
from woa.python.wheel_build import diagnosis, values
from woa.python.wheel_build.cibuildwheel import Cibuildwheel
from woa.python.wheel_build.model import WheelBuildRequest
from woa.python.wheel_build.selection import supported_interpreters
from woa.python.wheel_build.settings import VersionSettings, evaluate
from woa.python.wheel_build.testing import fill_command
from woa.store.pins import load_pins
from woa.wheelhouse.model import BuildOptions
from woa.wheelhouse.sdist import Sdist


def read(folder, text):
    source = Sdist.at(write_project(folder, {"pyproject.toml": text}))
    return source, Cibuildwheel.of(source.pyproject, "pyproject.toml")


def settings(folder, text, **given):
    request = WheelBuildRequest(source=folder, out=folder, **given)
    return VersionSettings(request, *read(folder, text), "cp313-win_arm64", {"HOME": "/me"})


@pytest.mark.parametrize(
    ("text", "versions"),
    [
        ("", "3.10 3.11 3.12 3.13 3.14 3.14t 3.15 3.15t"),
        ("project.requires-python = '>=3.12.3,<3.14'", "3.12 3.13"),
        (
            "tool.cibuildwheel.enable = ['cpython-freethreading']",
            "3.10 3.11 3.12 3.13 3.13t 3.14 3.14t 3.15 3.15t",
        ),
        ("tool.cibuildwheel.build = 'cp3{11..13}-* pp*'", "3.11 3.12 3.13"),
        ("tool.cibuildwheel.skip = ['cp31{0,1}-win_*', '*t-*', '*-win32']", "3.12 3.13 3.14 3.15"),
        ("[tool.cibuildwheel]\nbuild = 'cp310-*'\nwindows.build = 'cp314-*'", "3.14"),
        ("tool.cibuildwheel.linux.skip = 'cp*'", "3.10 3.11 3.12 3.13 3.14 3.14t 3.15 3.15t"),
    ],
)
def test_the_default_versions(text, versions, tmp_path):
    chosen = supported_interpreters(*read(tmp_path, text), load_pins())
    assert [short_version(it.version) for it in chosen] == versions.split()


def test_tables_override_each_other_and_the_command_line_wins(tmp_path):
    text = """
        [dependency-groups]
        Unit_Tests = ["pytest", {include-group = "plugins"}]
        plugins = ["pytest-cov; os_name == 'nt'"]
        [tool.cibuildwheel]
        test-command = "no"
        test-requires = ["numpy >= 2", "a b", "-r dev.txt", "--only-binary", "c", "./helper"]
        test-groups = "unit-tests"
        test-extras = "x,y"
        config-settings = "kept=1 'twice=a b' twice=c given=0"
        environment = 'A="$HOME/a" PATH=$PATH:/bin NOW=$(date -u)'
        manylinux-x86_64-image = "other"
        before-all = "yum install"
        repair-wheel-command = "repair"
        [tool.cibuildwheel.windows]
        before-all = ""
        test-command = ["one", "two"]
        [[tool.cibuildwheel.overrides]]
        select = ["*-win_arm64"]
        inherit.test-command = "prepend"
        test-command = "zero"
        [[tool.cibuildwheel.overrides]]
        select = "*linux*"
        test-command = "no"
        before-test = "no"
    """
    build = BuildOptions(config_settings={"given": "1"})
    found = settings(tmp_path, text, build=build, test_requires=["more"])
    assert found.build.config_settings == {"kept": "1", "twice": ["a b", "c"], "given": "1"}
    assert found.build.environment == {"A": "/me/a", "PATH": ":/bin"}
    tests = found.tests
    assert (tests.command, tests.extras) == ("zero && one && two", ["x", "y"])
    assert tests.packages.files == [tmp_path / "dev.txt"]
    assert tests.packages.requirements == [
        *("numpy >= 2", "a", "b", str(tmp_path / "helper")),
        *("pytest", "pytest-cov; os_name == 'nt'", "more"),
    ]
    assert [name for name, _ in tests.variables] == ["A"]
    warnings = " ".join(dict.fromkeys(found.warnings))
    assert len(set(found.warnings)) == 3
    assert all(word in warnings for word in ("repair-wheel-command", "NOW", "--only-binary"))


def test_a_test_command_of_the_users_overrules_test_skip(tmp_path):
    text = "[tool.cibuildwheel]\ntest-command = 'own'\ntest-skip = '*-win_arm64'"
    skipped = settings(tmp_path, text)
    assert skipped.tests is None and "test-skip" in skipped.warnings[0]
    assert settings(tmp_path, text, test_command="given").tests.command == "given"


@pytest.mark.parametrize(
    "line",
    [
        "windows = 1",
        "overrides = 1",
        "overrides = [{test-command = 'x'}]",
        "environment = 'no assignment'",
        "environment = 'A=\"open'",
        "environment = {A = [1]}",
        'config-settings = "\'open"',
        "test-requires = [1]",
        "test-groups = 'absent'",
        "test-groups = 'loop'",
        "test-sources = ['../outside']",
    ],
)
def test_bad_values_are_refused(line, tmp_path):
    (tmp_path / "outside").touch()
    groups = "dependency-groups.loop = [{include-group = 'loop'}]"
    with pytest.raises(UsageError):
        settings(tmp_path / "project", f"{groups}\n[tool.cibuildwheel]\ntest-command = 'x'\n{line}")


def test_variables_mean_what_they_do_in_bash():
    chance = random.Random(1)
    plain = ["a", "/", "=", "$A", "${A}", "${B:-b}", "$B/", "\\\\", "\\$", "\\n", '\\"', "é"]

    def piece():
        inner = "".join(chance.choices([*plain, " "], k=3))
        quoted = chance.choice([f'"{inner}\'"', f"'{inner}\"'", f"'{inner}\\'"])
        return chance.choice([chance.choice(plain), quoted])

    lines = [f"A=x X={piece()}{piece()}{piece()}" for _ in range(300)]
    script = "".join(f'{line}; printf "%s\\0" "$X"\n' for line in lines)
    bash = subprocess.run(["bash", "-c", script], env={}, capture_output=True, check=True)
    ours = [evaluate(values.assignments(line), {}, "")["X"] for line in lines]
    assert ours == bash.stdout.decode().split("\0")[:-1]


@pytest.mark.parametrize(
    ("command", "filled"),
    [
        ("pytest {project}/tests", r'pytest "C:\a b"/tests'),
        ('pytest "{project}/tests" {wheel}', r'pytest "C:\a b/tests" C:\w.whl'),
        ("echo #{project} {other}", "echo {project} {other}"),
        ("one\n  two &&\n three \\\n  -x\n && four\n", "one && two && three -x && four"),
    ],
)
def test_commands_are_filled_in_for_cmd(command, filled):
    places = {"project": PureWindowsPath(r"C:\a b"), "wheel": PureWindowsPath(r"C:\w.whl")}
    assert fill_command(command, places) == filled


@pytest.mark.parametrize(
    ("printed", "advice"),
    [
        ("'pytest' is not recognized as an internal or external command", "--test-requires"),
        ("ERROR: file or directory not found: tests\nno tests ran in 0.1s", "{project}"),
        ("FAILED test_a.py::test_b - no tests ran", "Mend"),
    ],
)
def test_advice_fits_the_failure(printed, advice, tmp_path):
    (tmp_path / "log").write_text(f"$ pytest tests\n{printed}\n")
    assert advice in diagnosis.of_failure(tmp_path / "log", 1).problem.fix


@pytest.mark.parametrize(
    ("arguments", "error_id"),
    [
        (["absent"], "no-such-file"),
        (["empty"], "not-a-project"),
        (["pyproject.toml"], "bad-archive"),
        (["-o", "pyproject.toml/out"], "not-a-folder"),
        (["--junit", "empty"], "bad-option"),
        (["--test-timeout", "nan"], "bad-option"),
        (["--test-command", "x", "--no-test"], "bad-option"),
        (["--test-command", "x", "--device", "phone"], "unknown-device"),
        (["--python", "3.11"], "unsupported-python"),
        (["--python", "3.99"], "no-pin"),
        (["--python-root", "empty"], "bad-python-root"),
        (["-C", "novalue"], "bad-option"),
    ],
)
def test_bad_usage_is_refused_before_any_build(arguments, error_id, tmp_path, monkeypatch):
    monkeypatch.chdir(
        write_project(tmp_path, {"pyproject.toml": "project.requires-python='>=3.12'"})
    )
    Path("empty").mkdir()
    assert (
        woa_here("wheel", "build", "--json", "--offline", *arguments, code=2).error_id == error_id
    )
