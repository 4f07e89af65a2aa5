"""woa deletes only what it can prove that it made."""

import errno
import os
import time
from pathlib import Path

import pytest

from tests.support.cli import woa_here
from tests.support.small_project import SmallProject, killed_woa, line_patch, write_files
from tests.support.upstreams import git
from woa.system.files import remove

OWN_KINDS = ("copy", "url", "archive")


def built(tmp_path, kind="url", files=(), settings=()):
    project = SmallProject(tmp_path / "project", kind, files, settings)
    project.set(patches={"a.patch": line_patch("pkg/a.py", "a", "patched")})
    project.build()
    return project


def kept_files(project):
    return [name for kept in project.clean()["why_kept"] for name in kept["files"]]


@pytest.mark.parametrize("kind", OWN_KINDS)
def test_a_tree_with_only_woas_changes_goes(tmp_path, kind):
    project = built(tmp_path, kind, settings={"edits.e.file": "VERSION", "edits.e.add": " "})
    workspace = project.workspace
    assert project.clean()["kept"] == []
    assert not workspace.exists()


@pytest.mark.parametrize("name", ["bazel-fix.patch", ".bazelrc.user", "pkg/a.py", "new/deep/file"])
@pytest.mark.parametrize("kind", OWN_KINDS)
def test_a_file_of_the_users_stays_and_is_listed(tmp_path, kind, name):
    project = built(tmp_path, kind)
    write_files(project.tree, {name: "mine\n"})
    assert kept_files(project) == [name]
    assert (project.tree / name).read_text() == "mine\n"
    assert name in project.woa("clean").out


@pytest.mark.parametrize(
    ("name", "hide"),
    [
        ("notes.txt", ["config", "status.showUntrackedFiles", "no"]),
        ("VERSION", ["update-index", "--skip-worktree", "VERSION"]),
        ("VERSION", ["update-index", "--assume-unchanged", "VERSION"]),
    ],
)
def test_what_git_hides_stays_too(tmp_path, name, hide):
    project = built(tmp_path)
    git(project.tree, *hide)
    write_files(project.tree, {name: "2\n"})
    assert kept_files(project) == [name]


def test_a_stash_stays(tmp_path):
    project = SmallProject(tmp_path / "project", "url")
    project.build()
    write_files(project.tree, {"VERSION": "2\n"})
    git(project.tree, "stash")
    assert kept_files(project) == [".git"]


def test_a_file_of_the_users_beside_the_trees_stays(tmp_path):
    project = built(tmp_path)
    write_files(project.workspace, {"notes.txt": "mine", "src/other/file": "mine"})
    workspace = project.workspace
    assert project.clean()["kept"] == [str(workspace / "notes.txt"), str(workspace / "src/other")]


@pytest.mark.parametrize(
    "name", ["output/notes.txt", "build/deep/mine.c", "logs/notes.txt", "wheel/mine.whl"]
)
@pytest.mark.parametrize("builds_again", [False, True])
def test_a_file_of_the_users_in_woas_folders_stays(tmp_path, name, builds_again):
    project = built(tmp_path, "path")
    workspace = project.workspace
    write_files(workspace, {name: "mine"})
    os.utime(workspace / name, (1e9, 1e9))
    if builds_again:
        project.build()
    for _ in range(2):
        assert kept_files(project) == [name.partition("/")[2]]
        left = {path for path in workspace.glob("*/**/*") if path.is_file()}
        assert left == {workspace / name}


def test_a_build_sets_aside_what_it_would_have_deleted(tmp_path):
    project = built(tmp_path, "path")
    workspace = project.workspace
    (wheel,) = workspace.glob("packaged/*.whl")
    files = {"packaged/notes.txt": "mine", f"packaged/{wheel.name}": "edited"}
    write_files(workspace, files)
    project.publish({"pkg/b.py": ""})
    project.build()
    assert any("rescued" in warning for warning in project.report["warnings"])
    assert project.clean()["kept"] == [str(workspace / "rescued")]
    assert {name: (workspace / "rescued/run-1" / name).read_text() for name in files} == files


@pytest.mark.parametrize("suffix", [".whl", ".manifest.json"])
def test_an_edited_wheel_or_manifest_in_the_output_folder_is_kept(tmp_path, home, suffix):
    project = built(tmp_path, "path")
    remove(home / "delivered")  # As after an earlier release.
    project.publish({"pkg/b.py": "1"})
    project.build()
    file = Path(project.report["wheel"]).with_suffix(suffix)
    file.write_bytes(edited := file.read_bytes() + b" ")
    project.publish({"pkg/b.py": "2"})
    assert project.build()["b.py"] == "2"
    assert {it.name: it.read_bytes() for it in file.parent.glob("*.orig*")} == {
        f"{file.name}.orig": edited
    }


def test_the_time_tells_in_a_workspace_with_no_list(tmp_path):
    project = built(tmp_path, "path")
    workspace = project.workspace
    write_files(workspace, {"contents.json": None, "wheel/notes.txt": "mine"})
    os.utime(workspace / "wheel/notes.txt", (time.time() + 3600,) * 2)
    assert kept_files(project) == ["notes.txt"]


def test_a_copy_of_a_home_with_new_times_is_still_woas(tmp_path):
    project = built(tmp_path, "path")
    for path in project.workspace.rglob("*"):
        os.utime(path, (time.time() + 3600,) * 2)
    assert project.clean()["kept"] == []


def test_woas_own_tree_stays_once_it_was_given_as_source(tmp_path):
    project = built(tmp_path)
    tree = project.tree
    project.build("--source", tree)
    assert str(tree) in project.clean()["kept"]
    assert (tree / "pack.py").exists()


@pytest.mark.parametrize("kind", OWN_KINDS)
def test_a_clean_that_is_cut_short_leaves_no_half_tree(tmp_path, kind):
    project = built(tmp_path, kind, {f"pkg/many/{n}.py": "" for n in range(200)})
    whole = project.build()
    assert killed_woa(150, "clean", project.folder, signal="SIGINT").code == 130
    assert project.build() == whole
    assert project.clean()["kept"] == []


def test_a_full_disk_makes_no_tree_look_edited(tmp_path, monkeypatch):
    project = built(tmp_path)
    tree = project.tree

    def full(path, *_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))

    monkeypatch.setattr("pathlib.Path.write_bytes", full)
    assert project.clean()["kept"] == []
    assert not tree.exists()


def test_a_deleted_project_can_be_cleaned(tmp_path):
    project = built(tmp_path)
    workspace = project.workspace
    remove(project.folder)
    woa_here("clean", project.folder)
    assert not workspace.exists()


def test_what_a_kill_left_half_written_goes_on_the_next_run(tmp_path, home):
    project = built(tmp_path)
    folders = [project.folder / "dist", home / "git", project.workspace / "records"]
    for folder in folders:
        (folder / ".woa-0123abcd.part").write_text("half")
    project.publish({"pkg/b.py": ""})
    assert killed_woa(0, *project.build_arguments()).code == 0
    assert [path for folder in folders for path in folder.glob(".woa-*")] == []
