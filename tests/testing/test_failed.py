"""woa test --failed, on a project for this machine whose build is a shell script."""

import json
from pathlib import Path

import pytest

from tests.support.cli import woa_here
from tests.support.recordings import bazel_tests, statuses
from woa.system.files import write_file
from woa.system.host import this_host

# The build writes down its flags, and the test `judge` fails if one of them is "bad".
BUILD = 'test ! -e broken && echo "$@" > flags\n'
JUDGE = "sh judge"


@pytest.fixture
def tree(tmp_path, monkeypatch):
    write_file(tmp_path / "build", BUILD)
    write_file(tmp_path / "judge", "! grep bad flags\n")
    write_file(
        tmp_path / "woa.toml",
        f'target = "{this_host().name}"\nstages.preflight = []\n'
        'build.commands = [["sh", "build"]]\ntest.commands = [["true"], ["sh", "judge"]]\n',
    )
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(*arguments, code=0):
    return woa_here("test", "--json", *arguments, code=code).json


def test_the_flags_are_remembered_and_new_ones_follow_them(tree):
    run("--", "bad", code=1)
    for given, used in [([], "bad"), (["bad"], "bad"), (["more"], "bad more"), ([], "bad more")]:
        assert statuses(run("--failed", "--", *given, code=1)) == {JUDGE: "failed"}
        assert (tree / "flags").read_text() == f"{used}\n"


def test_the_profile_is_remembered(project):
    project.record("trouble-4")
    project.test("--profile", "debug", code=1)
    project.test("--failed", code=1)
    assert ["dbg" in " ".join(words) for words in bazel_tests(project.folder)] == [True, True]


def test_after_a_broken_build_every_test_is_left_to_pass(tree):
    run()
    (tree / "broken").touch()
    run("--", "fine", code=1)
    assert run("--failed", code=1)["error"]["stage"] == "build"
    (tree / "broken").unlink()
    assert statuses(run("--failed")) == {"true": "passed", JUDGE: "passed"}
    assert (tree / "flags").read_text() == "fine\n"


def test_clean_knows_the_record_of_a_broken_build_as_woas(tree):
    (tree / "broken").touch()
    workspace = Path(run(code=1)["workspace"])
    woa_here("clean")
    assert not workspace.exists()


def test_a_broken_build_does_not_make_it_forget_a_failure(tree):
    run("--", "bad", code=1)
    (tree / "broken").touch()
    run("--failed", code=1)
    (tree / "broken").unlink()
    assert statuses(run("--failed", code=1)) == {JUDGE: "failed"}


def test_with_nothing_left_it_still_builds_and_other_settings_run_all(tree):
    run()
    assert run("--failed")["tests"] == []
    (tree / "broken").touch()
    run("--failed", code=1)
    (tree / "broken").unlink()
    assert statuses(run("--failed", "--", "bad", code=1)) == {"true": "passed", JUDGE: "failed"}


def test_flags_with_a_secret_are_asked_for_again(tree, home):
    flags = ["--", "bad", "--url=https://me:s3cr3t-w0rd@host/"]
    run(*flags, code=1)
    (stored,) = home.rglob("last-tests.json")
    assert "s3cr3t" not in stored.read_text()
    assert run("--failed", code=2)["error"]["id"] == "secret-flags"
    assert statuses(run("--failed", *flags, code=1)) == {JUDGE: "failed"}


def test_the_results_of_the_first_release_are_read(tree):
    file = Path(run()["workspace"], "last-tests.json")
    test = {"label": JUDGE, "status": "failed", "cached": False, "seconds": 1}
    tests = [test | {"log": None, "first_error": None}]
    file.write_text(json.dumps({"schema": 1, "tests": tests, "problem": None}))
    assert statuses(run("--failed")) == {JUDGE: "passed"}
