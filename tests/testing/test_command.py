"""woa test, over recorded build events."""

import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.cli import woa_here
from tests.support.probes import start_woa
from tests.support.recordings import FAILURES, TROUBLE, bazel_tests, statuses
from woa.devices.device import LOST_MARKER, DeviceLost
from woa.devices.local import Local


def test_failed_tests_end_with_the_report(project, home):
    project.write_recipe('test.reference = { label = "theirs", total = 7, passed = 5, failed = 2 }')
    project.record("trouble-4")
    result = project.test(code=1)

    rows = [line.split() for line in result.out.splitlines()]
    assert ["//trouble:unbuildable", "failed", "to", "build"] in rows
    assert rows[-2:] == [["this", "run", *"9113121"], ["theirs", "7", "5", "2"]]
    assert "first error: crashes.exe crashed: access violation" in result.out
    assert "\x1b" not in result.out and "\x01" not in result.out
    assert "//trouble:hangs timed out\n" in result.err
    assert "error: 6 of 9 tests failed" in result.err and "stage failed" not in result.err
    assert not list(home.rglob("*events*")), "Bazel's events hold the environment"
    stages = woa_here("status", project.recipe, "--json").json["stages"]
    assert (stages[-1]["name"], stages[-1]["status"]) == ("test", "failed")


@pytest.mark.parametrize("recording", ["trouble-4", "trouble-7"])
def test_each_failure_has_its_log_and_first_error(project, recording):
    project.record(recording)
    report = project.test("--json", code=1).json

    assert statuses(report) == TROUBLE
    assert (report["ok"], report["problem"]) == (False, None)
    tests = {test["label"].partition(":")[2]: test for test in report["tests"]}
    clues = {
        "crashes": "0xC0000005",
        "fails": '<sum> & "total" differ',
        "flaky": "not this time",
        "shards": "this is shard 1",
        "unanalysable": "'//trouble:absent'",
        "unbuildable": "undeclared identifier",
    }
    project.record("none")  # Bazel's own logs may change now.
    for name, clue in clues.items():
        assert clue in tests[name]["first_error"]
        assert clue.split()[0] in Path(tests[name]["log"]).read_text()
    assert tests["hangs"]["first_error"] == "it did not end within its limit of 15 s"
    assert "waiting" in Path(tests["hangs"]["log"]).read_text()


def test_flaky_and_cached_tests_pass(project):
    project.record("cached-4")
    report = project.test("--json").json
    totals = {name: count for name, count in report["totals"].items() if count}
    assert (report["ok"], totals) == (True, {"total": 2, "passed": 1, "flaky": 1, "cached": 2})


@pytest.mark.parametrize(
    ("recording", "message"),
    [("none", "no test ran"), ("bad-pattern", "no targets found beneath 'absent'")],
)
def test_a_run_that_is_not_whole_fails_and_writes_no_baseline(project, recording, message):
    project.record(recording)
    known, junit = project.folder / "known.toml", project.folder / "junit.xml"
    assert message in project.test("--write-baseline", known, "--junit", junit, code=1).err
    assert not known.exists()
    assert message in ElementTree.parse(junit).find(".//error").get("message")


def test_bazel_failing_before_any_test_is_a_failed_stage(project):
    project.record("none", console="ERROR: --nonsense :: Unrecognized option").write_text("")
    (project.folder / "exit-code").write_text("2")
    junit = project.folder / "junit.xml"
    error = project.test("--json", "--junit", junit, code=1).json["error"]
    assert error["stage"] == "test" and "Unrecognized option" in error["first_error"]
    assert ElementTree.parse(junit).getroot().get("errors") == "1"


def test_bazel_dying_is_not_excused_by_a_baseline(project):
    events, known = project.record("trouble-4"), project.folder / "known.toml"
    project.test("--write-baseline", known)
    events.write_text(events.read_text().partition('{"id":{"buildFinished"')[0])
    assert "bazel failed with exit code 1" in project.test("--baseline", known, code=1).err


def test_only_new_failures_count_against_a_baseline(project):
    known = project.folder / "known.toml"
    project.record("trouble-4")
    project.test("--write-baseline", known)
    assert project.test("--baseline", known, "--json").json["baseline"]["known"] == FAILURES

    known.write_text(known.read_text().replace("//trouble:fails", "//tests:dot_test"))
    result = project.test("--baseline", known, code=1)
    assert "//trouble:fails: failed (new)" in result.out and "passed (fixed)" in result.out
    assert result.out.endswith("Against the baseline: 1 new, 5 known, 1 fixed\n")
    assert "error: 1 new failure\n" in result.err


def test_failed_runs_only_what_did_not_pass(project, home):
    assert "no earlier results" in project.test("--failed", code=2).err
    project.record("trouble-4")
    project.test(code=1)
    project.record("cached-4")
    project.test("--failed")

    words = bazel_tests(project.folder)[-1]
    (labels,) = (word.partition("=")[2] for word in words if "--target_pattern_file" in word)
    assert Path(labels).read_text().split() == FAILURES and words[-1] == "--"
    assert "nothing to run again" in project.test("--failed").out
    assert len(bazel_tests(project.folder)) == 2


def test_a_lost_device_is_not_a_failed_test(project, monkeypatch):
    def reachable_once(device, calls=[]):  # noqa: B006
        calls.append(device)
        if len(calls) > 1:
            raise DeviceLost("no connection")

    monkeypatch.setattr(Local, "prepare", reachable_once)
    project.record("trouble-4")
    for log in ("fails/test.log", "flaky/test_attempts/attempt_1.log"):
        with (project.folder / "out/trouble" / log).open("a") as file:
            file.write(f"\n{LOST_MARKER} ssh://kit\n")
    report = project.test("--json", code=1).json

    spared = {"//trouble:fails": "not-run", "//trouble:hangs": "not-run"}
    assert statuses(report) == TROUBLE | spared | {"//trouble:flaky": "passed"}
    assert "connection to local was lost" in report["error"]["message"]


@pytest.mark.slow
def test_results_show_as_they_come_and_outlive_ctrl_c(project):
    project.record("trouble-4")
    (project.folder / "hold").touch()
    junit = project.folder / "junit.xml"
    with start_woa("test", project.recipe, "--junit", junit) as run:
        assert any(line.startswith(b"  4/") for line in run.stderr)
        run.send_signal(signal.SIGINT)
        out, err = run.communicate()
    assert run.returncode == 130 and b"Continue with:\n       woa test" in err
    assert b"not run" in out and b"NOT RUN" in out
    cases = ElementTree.parse(junit).findall(".//testcase")
    assert len([case for case in cases if case.get("time") not in ("0", "0.000")]) == 2


@pytest.mark.parametrize(
    ("arguments", "code", "error_id"),
    [
        (["sample", "--smoke", "--python", "3.9"], 2, "no-pin"),
        (["sample", "--python", "3.14"], 2, "conflicting-options"),
        (["sample", "--smoke", "--failed"], 2, "conflicting-options"),
        (["sample", "--device", "phone"], 2, "unknown-device"),
        (["sample", "--device", "local"], 2, "wrong-device"),
        (["sample", "--baseline", "absent.toml"], 2, "no-baseline"),
        (["sample", "--junit", "."], 2, "cannot-write"),
        (["sample", "--junit", f"{sys.executable}/junit.xml"], 2, "cannot-write"),
        (["sample", "--dry-run", "--host=windows-x64", "--device=local"], 2, "wrong-machine"),
        (["sample", "--", "--build_event_json_file=mine"], 2, "conflicting-options"),
        (["tensorflow"], 1, "host-cannot-build"),
        (["sample", "--agent=2:start:ab:0"], 2, "other-version"),
    ],
)
def test_refusals_come_before_any_work(arguments, code, error_id, home):
    result = woa_here("test", "--json", *arguments, code=code)
    assert result.error_id == error_id and result.json["error"]["fix"]
    assert not list(home.iterdir())


def test_dry_runs_touch_nothing(home, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    plan = woa_here("test", "tensorflow", "--dry-run", "--host", "windows-arm64").out
    assert "--flaky_test_attempts=3" in plan.partition("== test")[2]
    smoke = woa_here("test", "tensorflow", "--smoke", "--dry-run", "--host", "windows-arm64").out
    assert r"<scratch>\venv\Scripts\python.exe" in smoke.partition("== test")[2]

    mine = ["--device", "ssh://kit", "--junit", "j.xml", "--dry-run", "--json"]
    theirs = [r"--source=D:\tf", "--jobs=3", "--offline", "--", "--copt=a b"]
    report = woa_here("test", "tensorflow", *mine, *theirs).json
    assert report["argv"] == ["woa", "test", "tensorflow", "--device=local", *theirs]
    report = woa_here("test", r"C:\mine\tf.toml", *mine).json
    assert (report["argv"][2], report["send"]) == (r"C:\mine\tf.toml", [])
    assert not list(home.iterdir())


def test_a_recipe_travels_with_its_own_files(tmp_path):
    names = ("work/tf.toml", "base.toml", "work/fix.patch", "smoke.py")
    own, base, patch, smoke = files = [tmp_path / name for name in names]
    own.parent.mkdir()
    base.write_text('extends = "tensorflow"\ntest.smoke = "smoke.py"')
    own.write_text('extends = "../base.toml"\nsources.bazel.patches = ["{inherited}", "fix.patch"]')
    patch.touch()
    smoke.touch()
    command = ["test", own, "--device", "ssh://kit", "--dry-run"]
    assert woa_here(*command, "--json").json["send"] == list(map(str, files))

    own.write_text('extends = "tensorflow"\nsources.tensorflow.path = "."')
    assert "sends no trees" in woa_here(*command, code=2).err


@pytest.mark.parametrize("name", ["a_test", "//a/..."])
@pytest.mark.parametrize("option", ["--baseline", "--write-baseline"])
def test_a_baseline_for_bazel_takes_only_labels_of_tests(project, name, option):
    known = project.folder / "known.toml"
    known.write_text(f'[failures]\n"{name}" = ""')
    assert project.test(option, known, "--json", code=2).error_id == "bad-baseline"
