"""Sources that are copies of a folder."""

import pytest

from tests.support.small_project import SmallProject, killed_woa, write_files


@pytest.fixture
def project(tmp_path):
    return SmallProject(tmp_path / "project", "copy")


def test_a_copy_follows_its_origin_but_never_over_an_edit(project):
    project.publish({f"pkg/{name}": "1" for name in ("edited", "updated", "removed")})
    project.build()
    write_files(project.tree, {"pkg/edited": "mine"})
    project.publish({"pkg/updated": "2", "pkg/removed": None})
    wheel = project.build()
    assert (wheel["edited"], wheel["updated"], wheel.get("removed")) == ("mine", "2", None)

    project.publish({"pkg/edited": "2"})
    assert project.failure()["id"] == "edits-in-the-way"
    assert (project.tree / "pkg/edited").read_text() == "mine"


def test_a_linked_folder_is_copied_and_a_loop_is_not_followed(project, tmp_path):
    write_files(tmp_path, {"elsewhere/b.py": "b"})
    (project.origin / "pkg/linked").symlink_to(tmp_path / "elsewhere")
    (project.origin / "pkg/loop").symlink_to(project.origin)
    assert project.build()["linked/b.py"] == "b"
    assert not (project.tree / "pkg/loop").exists()


def test_a_change_of_mode_is_copied(project):
    project.build()
    (project.origin / "pkg/a.py").chmod(0o755)
    assert project.build()["runs.txt"] == "pkg/a.py"


def test_a_file_becomes_a_folder_and_back(project):
    project.build()
    project.publish({"pkg/a.py": None, "pkg/a.py/inner": "1"})
    assert project.build()["a.py/inner"] == "1"
    project.publish({"pkg/a.py": "2"})
    assert project.build()["a.py"] == "2"


def test_a_kill_leaves_nothing_in_the_wheel(project):
    project.publish({f"pkg/{n}.py": "old" for n in range(20)})
    names = set(project.build())
    for step in (30, 70, 110):
        project.publish({f"pkg/{n}.py": str(step) for n in range(20)})
        assert killed_woa(step, *project.build_arguments()).code == -9
        wheel = project.build()
        assert set(wheel) == names
        assert {wheel[f"{n}.py"] for n in range(20)} == {str(step)}


def test_a_home_inside_the_folder_is_not_copied(project, monkeypatch):
    monkeypatch.setenv("WOA_HOME", str(project.origin / "home"))
    project.build()
    project.build()
    assert project.status_of("sources") == "skipped"
    assert not (project.tree / "home").exists()
