import pytest

from tests.support.cache import call
from tests.support.wheelhouse import write_project
from woa.sources.project_copy import ProjectFiles
from woa.system.files import walk


def copy_project(folder, into, skip):
    return ProjectFiles(folder, skip).copy(into)


def git(folder, *arguments):
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.org"]
    return call("git", *identity, *arguments, cwd=folder).strip()


def commit(folder):
    for command in (["init"], ["add", "."], ["commit", "-m", "one"], ["tag", "v1.0"]):
        git(folder, *command)
    return folder


def names(folder):
    return {path.relative_to(folder).as_posix() for path in walk(folder)}


@pytest.mark.parametrize("git_says", ["tracked", "ignored", "nothing"])
def test_no_file_is_left_out_for_its_folders_name(git_says, tmp_path):
    folders = ("build/lib", "pkg/build/temp.x", "pkg/node_modules", "pkg/.tox", "pkg/_skbuild")
    files = {"setup.py", "pkg/venv/pyvenv.cfg", "pkg/venv/a", "pkg/c/CACHEDIR.TAG", "pkg/c/a"}
    files |= {"pkg/a.cp314-win_arm64.pyd", "pkg/libvendored.so", *(f"{it}/a" for it in folders)}
    project = write_project(tmp_path / "p", dict.fromkeys(files, ""))
    if git_says == "ignored":
        git(project, "init")
        write_project(project, {".git/info/exclude": "pkg\nbuild\n"})
    if git_says != "nothing":
        commit(project)
    copied = names(copy_project(project, tmp_path / "copy", []))
    assert {name for name in copied if not name.startswith(".git/")} == files


@pytest.mark.parametrize("tracked", [False, True])
def test_what_works_only_where_it_was_made_is_copied_only_if_tracked(tracked, tmp_path):
    kept = {"setup.py", "b/main.c"}
    left = {"pkg/a.cpython-311-x86_64-linux-gnu.so", "b/CMakeCache.txt", "out/.gitkeep"}
    left |= {"env/pyvenv.cfg", "env/bin/python"}
    project = write_project(tmp_path / "p", dict.fromkeys(kept | left, ""))
    if tracked:
        commit(project)
    write_project(project, {"env/lib/big": "", "out/a.whl": ""})
    copy = copy_project(project, project / "home/src", [project / "out"])
    copied = {name for name in names(copy) if not name.startswith(".git/")}
    assert copied == (kept | left if tracked else kept)


def test_a_folder_of_a_repository_has_its_version_whatever_its_links(tmp_path):
    write_project(tmp_path, {"outside/file": "outside", "sub/node_modules/a": ""})
    files = {"python/deep/setup.py": "", "src/a.c": "", ".gitignore": "big\n", "big": ""}
    top = write_project(tmp_path / "top", files | {"python/deep/big": ""})
    links = {"file": "../../../outside/file", "folder": "../../../outside", "up": "../.."}
    for name, target in (links | {"whole": top / "src", "back": "../../../top/src"}).items():
        (top / "python/deep" / name).symlink_to(target)
    git(top, "init")
    git(top, "-c", "protocol.file.allow=always", "submodule", "add", commit(tmp_path / "sub"))
    copy = copy_project(commit(top) / "python/deep", tmp_path / "far/copy", [])
    assert git(copy, "diff-index", "HEAD") == git(copy, "status", "--porcelain") == ""
    assert git(copy, "describe", "--tags", "--dirty") == "v1.0"
    assert (copy / "file").read_text() == (copy / "folder/file").read_text() == "outside"
    assert (copy / "whole").resolve() == (copy / "back").resolve() == tmp_path / "far/copy/src"
    assert (copy / "big").exists() and not (copy / "up/big").exists()
    assert (copy / "up/sub/node_modules/a").exists()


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


def test_only_a_project_that_reaches_up_comes_with_a_repository_that_does_not_track_it(tmp_path):
    top = commit(write_project(tmp_path / "top", {"README": ""}))
    files = {"src/a.c": "", "python/setup.py": "sources = ['../src/a.c']", "other/setup.py": "..."}
    write_project(top, files)
    assert (copy_project(top / "python", tmp_path / "one", []) / "../src/a.c").is_file()
    assert copy_project(top / "other", tmp_path / "two", []) == tmp_path / "two"
