"""The runner alone, on plans of small jobs."""

from dataclasses import replace
from pathlib import Path

import pytest

from woa.builders.choose import load_project
from woa.engine.facts import PACKAGED_WHEEL
from woa.engine.failure import StageFailed
from woa.engine.job import Job
from woa.engine.records import read_record
from woa.engine.steps import Call, Write
from woa.errors import Interrupted, WoaError
from woa.pipeline.plan import Plan
from woa.pipeline.run import StageReporter, execute
from woa.system.host import this_host


class Bench:
    """Makes jobs that note their names in `ran`, and runs them."""

    def __init__(self):
        self.project = load_project("sample", this_host())
        self.ran = []

    def job(self, name, action=lambda session: None, text="", **options):
        def note(session):
            self.ran.append(name)
            action(session)

        return Job(name, [Call(text, note)], **options)

    def run(self, first=None, **stages):
        """The names of the jobs that ran."""
        self.ran.clear()
        self.summary = execute(Plan(self.project, "build", stages, []), StageReporter(), first)
        return self.ran

    def state(self, stage):
        return read_record(self.project.workspace.root, stage).state


@pytest.fixture
def bench():
    return Bench()


def raising(error):
    def action(session):
        raise error

    return action


def test_jobs_run_in_order_and_only_once(bench):
    stages = {"tools": [bench.job("a"), bench.job("b")], "build": [bench.job("c")]}
    assert bench.run(**stages) == ["a", "b", "c"]
    assert bench.run(**stages) == []
    assert [stage.status for stage in bench.summary.stages] == ["skipped", "skipped"]


def test_only_the_job_whose_inputs_changed_runs_again(bench):
    def jobs(value):
        return [bench.job("a", inputs=lambda _: {"x": value}), bench.job("b")]

    assert [list(bench.run(tools=jobs(value))) for value in (1, 1, 2)] == [["a", "b"], [], ["a"]]


def test_the_words_of_a_dry_run_are_no_input(bench):
    bench.run(tools=[bench.job("a", text="old words")])
    assert bench.run(tools=[bench.job("a", text="new words")]) == []


def test_an_object_cannot_be_an_input(bench):
    with pytest.raises(TypeError):
        bench.run(tools=[bench.job("a", inputs=lambda _: bench.project.recipe.python)])


def test_a_record_under_a_former_key_is_kept_and_given_the_new_one(bench):
    bench.run(python=[bench.job("a", inputs=lambda _: "old")])
    migrating = bench.job("a", inputs=lambda _: "new", former_inputs=lambda _: "old")
    assert bench.run(python=[migrating]) == []
    assert bench.run(python=[replace(migrating, former_inputs=None)]) == []


def test_a_file_is_written_again_when_its_text_changes(bench, tmp_path):
    for text in ("one", "two"):
        bench.run(configure=[Job("file", [Write(tmp_path / "file", text)])])
        assert (tmp_path / "file").read_text() == text


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_text("edited")])
def test_a_job_runs_again_when_its_output_has_changed(bench, tmp_path, spoil):
    def make(session):
        (tmp_path / "out").write_text("made")
        session.made(tmp_path / "out")

    bench.run(tools=[bench.job("a", make)])
    spoil(tmp_path / "out")
    assert bench.run(tools=[bench.job("a", make)]) == ["a"]


@pytest.mark.parametrize("options", [{"always": True}, {"holds": lambda: False}])
def test_some_jobs_are_never_up_to_date(bench, options):
    bench.run(build=[bench.job("a", **options)])
    assert bench.run(build=[bench.job("a", **options)]) == ["a"]


def test_from_redoes_the_later_stages_and_passes_over_the_earlier(bench):
    stages = {
        "preflight": [bench.job("check", always=True, check=True)],
        "build": [bench.job("build", always=True)],
        "package": [bench.job("package")],
        "audit": [bench.job("audit")],
    }
    bench.run(**stages)
    assert bench.run("package", **stages) == ["package", "audit"]


def test_a_skipped_job_still_hands_on_what_it_found(bench):
    seen = []
    stages = {
        "package": [bench.job("a", lambda session: session.learn(PACKAGED_WHEEL, "a.whl"))],
        "audit": [bench.job("b", lambda session: seen.append(session.facts[PACKAGED_WHEEL]))],
    }
    bench.run(**stages)
    assert bench.run("audit", **stages) == ["b"] and seen == ["a.whl", "a.whl"]


@pytest.mark.parametrize(
    ("error", "failure", "state"),
    [
        (WoaError("no-luck", "it failed"), StageFailed, "failed"),
        (OSError(28, "No space left on device"), StageFailed, "failed"),
        (KeyboardInterrupt(), Interrupted, "interrupted"),
    ],
)
def test_a_run_that_stops_resumes_at_the_job_that_stopped(bench, error, failure, state):
    bench.run(tools=[bench.job("a"), bench.job("b", raising(error))], build=[bench.job("c")])
    assert isinstance(bench.summary.failure, failure)
    assert (bench.state("tools"), bench.state("build")) == (state, "pending")
    assert bench.run(tools=[bench.job("a"), bench.job("b")], build=[bench.job("c")]) == ["b", "c"]


def test_a_job_that_fails_on_new_inputs_is_not_up_to_date_for_the_old(bench):
    good = bench.job("a", inputs=lambda _: 1)
    bench.run(tools=[good])
    bad = replace(bench.job("a", raising(WoaError("no-luck", "it failed"))), inputs=lambda _: 2)
    bench.run(tools=[bad])
    assert bench.summary.failure.id == "no-luck"
    assert bench.run(tools=[good]) == ["a"]


def test_a_damaged_record_only_means_more_work(bench):
    bench.run(tools=[bench.job("a")])
    Path(bench.project.workspace.root, "records/tools.json").write_text('{"jobs": 7')
    assert bench.run(tools=[bench.job("a")]) == ["a"]
