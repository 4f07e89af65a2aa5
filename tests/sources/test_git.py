import pytest

from tests.support.upstreams import commit
from woa.errors import CommandError
from woa.sources.git import Git, git_on_path
from woa.system.progress import Task


class Counts(Task):
    def __init__(self):
        self.seen = []

    def update(self, done=None, total=None, detail=None):
        self.seen.append((done, total))


@pytest.fixture
def git(tmp_path):
    git = Git(git_on_path(), tmp_path / "clone", tmp_path / "clone/.git", tmp_path / "git.log")
    git.init()
    return git


def test_a_fetch_shows_its_progress_and_its_commit_checks_out(git, tmp_path):
    # With fewer objects git unpacks them, and reports nothing.
    wanted = commit(tmp_path / "origin", {f"{n}.txt": f"{n}\n" for n in range(150)})
    task = Counts()

    git.fetch(tmp_path / "origin", "+master:refs/woa/x", 1, task)
    git.checkout(wanted, task)

    assert task.seen[-1] == (152, 152)
    assert (git.folder / "7.txt").read_text() == "7\n"
    assert "Receiving objects" not in git.log.read_text()


def test_a_failure_keeps_gits_words_whatever_their_bytes(git, tmp_path):
    with pytest.raises(CommandError) as failure:
        git.fetch(tmp_path / "absent\udcff", "master", 1, Task())
    assert "does not appear to be a git repository" in failure.value.output
    assert failure.value.output in git.log.read_text()
