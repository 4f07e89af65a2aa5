"""What woa wheel build makes of a project's settings and its own options."""

import random
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.cache import call
from tests.support.cli import woa_here
from tests.support.wheelhouse import write_project
from woa.errors import UsageError
from woa.explain import pytest_log
from woa.python.build.sdist import Sdist
from woa.python.build.snapshot import Snapshot
from woa.python.interpreter import choose_interpreter, short_version
from woa.python.model import BuildOptions
from woa.python.wheel_build import values
from woa.python.wheel_build.cibuildwheel import Cibuildwheel
from woa.python.wheel_build.model import WheelBuildRequest
from woa.python.wheel_build.selection import left_out, required_python, supported_interpreters
from woa.python.wheel_build.settings import VersionSettings
from woa.python.wheel_build.source import take_source
from woa.python.wheel_build.variables import evaluate
from woa.store.pins import load_pins
from woa.system.host import this_host
from woa.system.progress import Task

ALL = "3.10 3.11 3.12 3.13 3.14 3.14t 3.15 3.15t"


def settings(folder, text, environ=None, **given):
    write_project(folder, {"pyproject.toml": text})
    host = replace(this_host(), environ={"HOME": "/me", **(environ or {})})
    request = WheelBuildRequest(source=folder, out=folder, **given)
    table = Cibuildwheel.at(folder, folder, host.environ)
    python = choose_interpreter("3.13", None, load_pins())
    return VersionSettings(request, Snapshot(folder, folder, folder), table, python, host)


def versions_of(folder, files, environ):
    """The default versions, and the builds that woa says it leaves out."""
    table = Cibuildwheel.at(write_project(folder, files), folder, environ)
    required = required_python(Sdist.at(folder), environ)
    chosen = supported_interpreters(required, table, load_pins())
    unbuilt = [name.partition("-")[0] for name in left_out(required, table, chosen)]
    return " ".join(short_version(it.version) for it in chosen), " ".join(unbuilt)


@pytest.mark.parametrize(
    ("text", "versions", "unbuilt"),
    [
        ("", ALL, "cp39"),
        ("project.requires-python = '>=3.12.3,<3.14'", "3.12 3.13", ""),
        ("tool.cibuildwheel.enable = 'all'", ALL, "cp39"),
        ("tool.cibuildwheel = {enable='cpython-freethreading', build='*3t-*'}", "3.13t", ""),
        ("tool.cibuildwheel.build = 'cp313-* cp313t-* cp316-*'", "3.13", "cp313t cp316"),
        ("tool.cibuildwheel.build = 'cp3{11..13}-* pp*'", "3.11 3.12 3.13", ""),
        ("tool.cibuildwheel.skip = ['cp3{9,10,11}-win_*', '*t-*']", "3.12 3.13 3.14 3.15", ""),
        ("[tool.cibuildwheel]\nbuild = 'cp310-*'\nwindows.build = 'cp314-*'", "3.14", ""),
        ("tool.cibuildwheel.linux.skip = 'cp*'", ALL, "cp39"),
    ],
)
def test_the_default_versions(text, versions, unbuilt, tmp_path):
    assert versions_of(tmp_path, {"pyproject.toml": text}, {}) == (versions, unbuilt)


@pytest.mark.parametrize(
    ("files", "environ"),
    [
        ({"setup.cfg": "[options]\npython_requires = >=3.15"}, {}),
        ({"setup.py": "setup(python_requires='>=3.15')"}, {}),
        ({"cibuildwheel.toml": "tool.cibuildwheel.build = 'cp315*'", "pyproject.toml": ""}, {}),
        ({"setup.py": ""}, {"CIBW_PROJECT_REQUIRES_PYTHON": ">=3.15"}),
        ({"pyproject.toml": "tool.cibuildwheel.build = 'cp310*'"}, {"CIBW_BUILD": "cp315*"}),
    ],
)
def test_other_places_choose_versions_too(files, environ, tmp_path):
    assert versions_of(tmp_path, files, environ) == ("3.15 3.15t", "")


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
        environment = 'A="$HOME/a" PATH=$PATH:/bin PIP_CONSTRAINT=c.txt'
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
    assert found.build.environment.items() >= {"A": "/me/a", "PATH": ":/bin"}.items()
    assert found.build.environment["PYTHON_VERSION"].startswith("3.13.")
    assert (found.plan.before_all, found.plan.repair.text) == (None, "repair")
    tests = found.tests
    assert (tests.command, tests.extras) == ("zero && one && two", ["x", "y"])
    assert tests.packages.files == [tmp_path / "dev.txt"]
    assert tests.packages.requirements == [
        *("numpy >= 2", "a", "b", str(tmp_path / "helper")),
        *("pytest", "pytest-cov; os_name == 'nt'", "more"),
    ]
    assert dict(tests.variables).keys() & {"A", "PATH", "CIBUILDWHEEL"} == {"A", "CIBUILDWHEEL"}
    constraint = (tmp_path / "c.txt").as_uri()
    assert tests.options.lines() == [f'--constraint "{constraint}"', '--only-binary "c"']
    assert not found.warnings


def test_a_front_ends_arguments_are_honoured(tmp_path):
    frontend = {"CIBW_BUILD_FRONTEND": "build; args: -n -x -Ca=1 --config-setting 'b=2 3'"}
    found = settings(tmp_path, "", frontend)
    assert not found.plan.isolated and found.build.config_settings == {"a": "1", "b": "2 3"}


@pytest.mark.parametrize(
    ("line", "error_id", "override"),
    [
        ("before-biuld = 'x'", "unsupported-setting", None),
        ("windows.from-the-future = 1", "unsupported-setting", None),
        ("environment.A = '$(date)'", "unsupported-setting", {"CIBW_ENVIRONMENT_WINDOWS": "A=1"}),
        ("test-environment.A = '`date`'", "unsupported-setting", {"CIBW_TEST_ENVIRONMENT": ""}),
        ("environment.UV_EXCLUDE_NEWER = '2020'", "unsupported-setting", {"CIBW_ENVIRONMENT": ""}),
        ("build-frontend = 'build; args: -s'", "unsupported-setting", {"CIBW_BUILD_FRONTEND": ""}),
        ("test-requires = '--no-deps a'", "unsupported-setting", {"CIBW_TEST_REQUIRES": "a"}),
        ("before-all = 'setup.bat'", "windows-command", {"CIBW_BEFORE_ALL_WINDOWS": ""}),
        ("before-build = 'set A=1 && x'", "windows-command", {"CIBW_BEFORE_BUILD_WINDOWS": "x"}),
    ],
)
def test_what_cannot_be_honoured_is_refused_until_overridden(line, error_id, override, tmp_path):
    text = f"[tool.cibuildwheel]\ntest-command = 'x'\n{line}"
    with pytest.raises(UsageError) as refusal:
        settings(tmp_path, text)
    assert refusal.value.id == error_id
    if override:
        assert next(iter(override)).removeprefix("CIBW_") in refusal.value.fix
        assert settings(tmp_path, text, override | {"CIBW_INHERIT": "environment-windows"}).tests


@pytest.mark.parametrize("value", ["TOKEN=one hunter22", "A=$(login --as me hunter22)"])
def test_a_value_that_cannot_be_read_is_not_shown(value, tmp_path):
    with pytest.raises(UsageError) as refusal:
        settings(tmp_path, "", {"CIBW_ENVIRONMENT": value})
    assert "hunter22" not in refusal.value.message + refusal.value.fix


@pytest.mark.parametrize(("command", "project"), [("{package}/x", "."), ("{project}/x", "python")])
def test_the_project_is_the_current_folder_if_the_settings_name_the_package(
    command, project, tmp_path, monkeypatch
):
    files = {"python/pyproject.toml": f"tool.cibuildwheel.test-command = '{command}'"}
    monkeypatch.chdir(top := write_project(tmp_path / "top", files))
    call("git", "init", cwd=top)
    call("git", "add", ".", cwd=top)
    snapshot, _ = take_source(Path("python"), copy := tmp_path / "copy", [], {}, Task())
    assert snapshot == Snapshot(copy, copy / project, copy / "python")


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
        'environment = {A = "\\u0000"}',
        "inherit = 'test-requires: sideways'",
        "inherit = 'nonsense'",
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
    ("printed", "advice"),
    [
        ("'pytest' is not recognized as an internal or external command", "--test-requires"),
        ("ERROR: file or directory not found: tests\nno tests ran in 0.1s", "{project}"),
        ("FAILED test_a.py::test_b - no tests ran", "Mend"),
    ],
)
def test_advice_fits_the_failure(printed, advice, tmp_path):
    (tmp_path / "log").write_text(f"$ pytest tests\n{printed}\n")
    assert advice in pytest_log.of_failure(tmp_path / "log", 1).problem.fix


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
