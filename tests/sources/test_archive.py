"""Sources that are archives."""

import pytest

from tests.support.cli import woa_here
from tests.support.server import Server
from tests.support.small_project import SmallProject
from woa.system.files import sha256_of


@pytest.fixture
def project(tmp_path):
    return SmallProject(tmp_path / "project", "archive")


@pytest.fixture
def served(project, monkeypatch):
    """The project, with its archive at a URL."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Server(project.folder) as server:
        sha256 = sha256_of(project.folder / "source.tar.gz")
        url = server.url("source.tar.gz")
        project.set({"sources.main.archive": url, "sources.main.sha256": sha256})
        yield project


@pytest.mark.parametrize("place", ["project", "served"])
def test_a_wrong_hash_is_refused_and_the_right_one_named(request, place):
    project = request.getfixturevalue(place)
    project.set({"sources.main.sha256": "0" * 64})
    error = project.failure()
    assert error["id"] == "wrong-hash"
    assert sha256_of(project.folder / "source.tar.gz") in error["message"]
    assert not project.tree.exists()


def test_a_download_is_kept_for_offline_builds(served):
    assert served.failure("--offline")["id"] == "download-failed"
    wheel = served.build()
    served.clean()
    assert served.build("--offline") == wheel


def test_a_bundle_carries_the_archive(served, tmp_path, monkeypatch):
    served.build()
    woa_here("bundle", "create", served.folder, "--offline", "-o", tmp_path / "b.7z")
    monkeypatch.setenv("WOA_HOME", str(tmp_path / "other"))
    woa_here("bundle", "import", tmp_path / "b.7z")
    assert served.build("--offline")["a.py"] == "a\n"


def test_what_is_no_archive_is_refused(project):
    (project.folder / "source.tar.gz").write_text("<html>Not found</html>")
    assert project.failure()["id"] == "bad-archive"
