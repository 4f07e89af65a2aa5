import pytest

from tests.support.cache import call
from tests.support.wheelhouse import write_project
from woa.system.files import walk
from woa.wheelhouse.project_copy import copy_project


def git(folder, *arguments):
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.org"]
    return call("git", *identity, *arguments, cwd=folder).strip()


def commit(folder):
    for command in (["init"], ["add", "."], ["commit", "-m", "one"], ["tag", "v1.0"]):
        git(folder, *command)
    return folder


def names(folder):
    return {path.relative_to(folder).as_posix() for path in walk(folder)}


def test_what_other_builds_left_is_not_copied(tmp_path):
    kept = {"setup.py", "build/script.py", "pkg/a.py", "pkg/libvendored.so", "pkg/lib/b.py"}
    left = {"build/lib/pkg/old.py", "pkg/a.cpython-311-x86_64-linux-gnu.so", "pkg/__pycache__/a"}
    left |= {"env/pyvenv.cfg", "env/bin/x", "b/CMakeCache.txt", "out/a.whl"}
    project = write_project(tmp_path / "p", dict.fromkeys(kept | left, ""))
    assert names(copy_project(project, project / "home/src", [project / "out"])) == kept


def test_links_lead_to_the_same_contents(tmp_path):
    write_project(tmp_path, {"README": "outside", "p/setup.py": "inside"})
    for name, target in {"README": "../README", "alias": "setup.py", "loop": "loop"}.items():
        (tmp_path / "p" / name).symlink_to(target)
    copy = copy_project(tmp_path / "p", tmp_path / "far/copy", [])
    assert (copy / "README").read_text() == "outside"
    assert (copy / "alias").resolve() == copy / "setup.py"


@pytest.mark.parametrize("worktree", [False, True])
def test_git_describes_the_copy_and_the_users_index_is_not_written(tmp_path, worktree):
    project = commit(write_project(tmp_path / "p", {"setup.py": ""}))
    if worktree:
        git(project, "worktree", "add", project := tmp_path / "linked")
    before = {path: path.read_bytes() for path in walk(tmp_path / "p/.git")}
    copy = copy_project(project, tmp_path / "copy", [])
    assert git(copy, "describe", "--tags", "--dirty") == "v1.0"
    (copy / "setup.py").write_text("changed")
    assert git(copy, "describe", "--tags", "--dirty") == "v1.0-dirty"
    assert {path: path.read_bytes() for path in walk(tmp_path / "p/.git")} == before


def test_a_project_that_reaches_up_comes_with_its_repository(tmp_path):
    files = {"src/a.c": "", "python/setup.py": "sources = ['../src/a.c']", "other/setup.py": "..."}
    top = commit(write_project(tmp_path / "top", files))
    assert (copy_project(top / "python", tmp_path / "one", []) / "../src/a.c").is_file()
    assert names(copy_project(top / "other", tmp_path / "two", [])) == {"setup.py"}
