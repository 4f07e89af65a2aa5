"""woa's git touches only the repository that it names."""

import base64

import pytest

from tests.support.cache import call
from tests.support.cli import woa
from tests.support.server import Server
from tests.support.small_project import SmallProject
from tests.support.upstreams import commit, git
from woa.system.files import remove


@pytest.fixture
def project(tmp_path):
    return SmallProject(tmp_path / "project", "url")


@pytest.fixture
def users(tmp_path):
    """A repository of the user's, with a staged change."""
    commit(tmp_path / "users", {"mine.txt": "1\n"})
    (tmp_path / "users/mine.txt").write_text("2\n")
    git(tmp_path / "users", "add", "mine.txt")
    return tmp_path / "users"


def snapshot(repository):
    files = [*repository.glob("*.*"), *(repository / ".git").rglob("*")]
    return {path: path.read_bytes() for path in files if path.is_file()}


def build(project, env):
    woa(*project.build_arguments(), env=env)
    return (project.tree / "pkg/a.py").read_bytes()


@pytest.mark.parametrize(
    "variables",
    [
        {"GIT_DIR": ".git"},
        {"GIT_INDEX_FILE": ".git/index"},
        {"GIT_DIR": ".git", "GIT_WORK_TREE": "."},
        {"GIT_COMMON_DIR": ".git", "GIT_OBJECT_DIRECTORY": ".git/objects"},
        {"GIT_CONFIG": ".git/config", "GIT_SHALLOW_FILE": ".git/shallow"},
    ],
    ids=" ".join,
)
def test_a_hooks_variables_lead_nowhere(project, users, variables):
    before = snapshot(users)
    assert build(project, {name: users / path for name, path in variables.items()}) == b"a\n"
    assert snapshot(users) == before


def test_a_damaged_checkout_is_not_taken_for_the_repository_around_it(project, users, monkeypatch):
    monkeypatch.setenv("WOA_HOME", str(users / "home"))
    project.build()
    before = snapshot(users)
    remove(project.tree / ".git/HEAD")
    remove(project.workspace / "records")
    project.publish({"pkg/a.py": "b\n"})

    assert project.failure()["id"] == "in-the-way"
    assert snapshot(users) == before


@pytest.mark.parametrize(
    "settings",
    [
        "[core]\nattributesFile = FOLDER/attributes",
        "[core]\nautocrlf = true\neol = crlf",
        "[safe]\nbareRepository = explicit",
        "[core]\nhooksPath = FOLDER/hooks",
        "[init]\ntemplateDir = FOLDER\ndefaultObjectFormat = sha256",
        "[core]\nsparseCheckout = true\nworktree = FOLDER",
    ],
    ids=lambda text: text.split()[1],
)
def test_global_settings_do_not_change_a_checkout(project, tmp_path, settings):
    folder = tmp_path / "settings"
    (folder / "hooks").mkdir(parents=True)
    (folder / "attributes").write_text("* text eol=crlf\n")
    (folder / "hooks/post-checkout").write_text("#!/bin/sh\necho hooked > pkg/a.py\n")
    (folder / "hooks/post-checkout").chmod(0o755)
    (folder / "config").write_text(settings.replace("FOLDER", str(folder)) + "\n")

    assert build(project, {"GIT_CONFIG_GLOBAL": folder / "config"}) == b"a\n"


def test_the_users_login_reaches_the_server(project, tmp_path):
    (tmp_path / "served").mkdir()
    with Server(tmp_path / "served", login="me:hunter2") as server:
        project.set({"sources.main.url": server.url("absent.git")})
        header = f"Authorization: Basic {base64.b64encode(b'me:hunter2').decode()}"
        call("git", "config", "--file", tmp_path / "config", "http.extraHeader", header)
        env = {"GIT_CONFIG_GLOBAL": tmp_path / "config", "no_proxy": "127.0.0.1"}
        woa(*project.build_arguments(), env=env, code=1)
    assert header.endswith(server.requests[0].headers["Authorization"])


def test_a_local_repository_needs_no_network(project):
    assert project.build("--offline")["a.py"] == "a\n"
