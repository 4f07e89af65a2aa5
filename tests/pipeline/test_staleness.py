"""A skipped stage is one whose result would be the same."""

import subprocess
import sys
import time

import pytest

from tests.support.small_project import (
    KINDS,
    PACK,
    SmallProject,
    killed_woa,
    line_patch,
    write_files,
)
from tests.support.upstreams import commit, git

PATCH = {"a.patch": line_patch("pkg/a.py", "a", "patched")}
CONFIGURE = {"configure.command": ["sh", "configure.sh"], "configure.outputs": ["pkg/made.txt"]}


@pytest.fixture
def make(tmp_path):
    return lambda kind="path", **more: SmallProject(tmp_path / "project", kind, **more)


@pytest.mark.parametrize("kind", KINDS)
def test_with_no_change_the_work_is_skipped(make, kind):
    project = make(kind, files={"configure.sh": "echo 1 > pkg/made.txt"}, settings=CONFIGURE)
    project.set(patches=PATCH)
    assert project.build() == project.build()
    stages = ("sources", "patch", "configure", "package")
    assert {project.status_of(stage) for stage in stages} == {"skipped"}


@pytest.mark.parametrize("name", ["pkg", "pkg/*.py", "**/a.py", "pkg/a.py"])
def test_an_input_is_a_file_a_folder_or_a_glob(make, name):
    project = make(settings={"package.inputs": [name]})
    project.build()
    write_files(project.tree, {"pkg/a.py": "b\n"})
    assert project.build()["a.py"] == "b\n"


@pytest.mark.parametrize("name", ["pgk", "pkg/*.pie"])
def test_an_input_that_matches_nothing_is_an_error(make, name):
    project = make(settings={"package.inputs": [name]})
    assert project.failure()["id"] == "no-such-input"


def test_a_commands_script_is_an_input(make):
    project = make(files={"configure.sh": "echo 1 > pkg/made.txt"}, settings=CONFIGURE)
    project.set({"configure.inputs": ["VERSION"]})
    project.build()
    write_files(project.tree, {"pack.py": PACK.replace("STAMP", "new")})
    assert project.build()["stamp.txt"] == "new"
    write_files(project.tree, {"configure.sh": "echo 2 > pkg/made.txt"})
    assert project.build()["made.txt"] == "2\n"


def test_another_commit_of_the_users_tree_is_configured_again(make):
    project = make(files={"configure.sh": "cat OPTION > pkg/made.txt"}, settings=CONFIGURE)
    project.set({"configure.inputs": ["VERSION"]})
    commit(project.origin, {"OPTION": "1"})
    project.build()
    commit(project.origin, {"OPTION": "2"})
    assert project.build()["made.txt"] == "2"


@pytest.mark.parametrize("applied_by", ["user", "woa"])
def test_a_patch_that_has_left_the_tree_is_applied_again(make, applied_by):
    project = make()
    commit(project.origin, {})
    if applied_by == "user":
        write_files(project.origin, {"pkg/a.py": "patched\n"})
    project.set(patches=PATCH)
    project.build()
    git(project.origin, "checkout", ".")
    assert project.build()["a.py"] == "patched\n"
    assert project.applied() == [True]


def test_an_optional_patch_is_applied_once_it_fits(make):
    project = make()
    project.set(patches={"maybe.patch": line_patch("pkg/a.py", "b", "patched")})
    assert (project.build()["a.py"], project.applied()) == ("a\n", [False])
    write_files(project.origin, {"pkg/a.py": "b\n"})
    assert (project.build()["a.py"], project.applied()) == ("patched\n", [True])


def test_a_patch_leaves_a_project_that_was_renamed(make, tmp_path):
    project = make()
    project.set(patches=PATCH)
    project.build()
    project.rename(tmp_path / "renamed")
    project.set(patches={})
    assert project.build()["a.py"] == "a\n"


@pytest.mark.parametrize("kind", KINDS)
def test_a_patch_is_replaced_in_a_home_that_was_moved(make, kind, home, tmp_path, monkeypatch):
    project = make(kind)
    project.set(patches=PATCH)
    project.build()
    monkeypatch.setenv("WOA_HOME", str(home.rename(tmp_path / "moved")))
    project.set(patches={"a.patch": line_patch("pkg/a.py", "a", "other")})
    assert project.build()["a.py"] == "other\n"


def test_an_edit_replaces_its_former_line(make):
    project = make(settings={"edits.e.file": "pkg/a.py", "edits.e.add": "one"})
    project.build()
    project.set({"edits.e.add": "two"})
    assert project.build()["a.py"] == "a\ntwo\n"
    project.set({"edits.e.file": None, "edits.e.add": None})
    assert project.build()["a.py"] == "a\n"


@pytest.mark.parametrize("folder", ["dist", "../dist"])
def test_a_wheels_glob_takes_the_new_version(make, folder):
    command = ["{interpreter}", "-S", "pack.py", folder]
    project = make(settings={"package.command": command, "package.wheel": f"{folder}/*.whl"})
    project.build()
    write_files(project.tree, {"VERSION": "2\n"})
    assert "small-2.dist-info/WHEEL" in project.build()


@pytest.mark.parametrize("signal", ["SIGKILL", "SIGINT"])
def test_a_move_to_a_new_commit_resumes_wherever_it_was_cut(make, signal):
    project = make("url")
    project.set(patches=PATCH)
    project.build()
    for step in range(20, 150, 13):
        project.publish({f"pkg/{n}.py": str(step) for n in range(5)})
        killed_woa(step, *project.build_arguments(), signal=signal)
        wheel = project.build()
        assert (wheel["0.py"], wheel["4.py"], wheel["a.py"]) == (str(step), str(step), "patched\n")
    assert project.clean()["kept"] == []


def test_no_child_of_a_killed_woa_writes_beside_the_next_run(make):
    loop = "[ -e ../ticks ] || setsid -w sh -c 'while echo >> ../ticks; do sleep 0.01; done'"
    project = make(settings={"build.commands": [["sh", "-c", loop]]})
    ticks = project.folder / "ticks"
    argv = [sys.executable, "-m", "woa", *project.build_arguments()]
    with subprocess.Popen(argv) as first:
        while not ticks.exists():
            assert first.poll() is None
            time.sleep(0.01)
        first.kill()
    count = "wc -l < ../ticks > pkg/a.py; sleep 0.3; wc -l < ../ticks > pkg/b.py"
    project.set({"build.commands": [["sh", "-c", count]]})
    wheel = project.build()
    assert wheel["a.py"] == wheel["b.py"]


def test_commands_get_the_home(make, home):
    project = make(settings={"build.commands": [["sh", "-c", 'printf %s "$WOA_HOME" > pkg/a.py']]})
    assert project.build()["a.py"] == str(home)


def test_status_lists_only_the_recipes_stages(make):
    project = make()
    project.build()
    stages = project.woa("status", "--json").json["stages"]
    assert [stage["name"] for stage in stages if stage["status"] == "pending"] == []
