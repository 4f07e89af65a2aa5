"""Carries out a plan: in order, skipping what still holds, and recording each job last."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from woa.errors import Interrupted, WoaError
from woa.jobs.facts import Facts
from woa.jobs.job import Job
from woa.jobs.records import (
    JobRecord,
    StageRecord,
    State,
    read_job,
    read_record,
    write_job,
    write_record,
)
from woa.jobs.session import JobTrace, Session
from woa.pipeline.failure import StageFailed, explained
from woa.pipeline.manifest import write_manifest
from woa.pipeline.plan import Plan
from woa.pipeline.workspace import new_log_folder, using_workspace
from woa.recipes.workspace import Workspace
from woa.system.files import fingerprint
from woa.system.power import staying_awake
from woa.system.progress import Reporter


@dataclass(frozen=True)
class StageSummary:
    name: str
    status: str
    seconds: float


@dataclass
class RunSummary:
    """What came of a run. If there is a `failure`, the rest tells how far it got."""

    workspace: Workspace
    warnings: list[str]
    stages: list[StageSummary] = field(default_factory=list)
    facts: Facts = field(default_factory=Facts)
    manifest: str | None = None
    failure: StageFailed | Interrupted | None = None

    @property
    def fields(self) -> dict[str, object]:
        """The part of a command's JSON that every run has."""
        return {
            "recipe": self.workspace.recipe.name,
            "host": self.workspace.host.name,
            "workspace": self.workspace.root,
            "stages": self.stages,
            "warnings": self.warnings,
        }


class StageReporter(Reporter):
    """A reporter that also hears of the stages, and keeps its warnings."""

    def __init__(self) -> None:
        self.warnings: list[str] = []

    def run_begins(self, stages: Sequence[str]) -> None:
        """The run will go through these stages."""

    def stage_begins(self, name: str) -> None:
        """Hear that a stage has work to do. One that has none only ends."""

    def stage_ends(self, summary: StageSummary) -> None:
        """Hear that a stage is done, was skipped or has failed."""


def execute(plan: Plan, reporter: StageReporter, first: str | None = None) -> RunSummary:
    """Run a plan. The stage `first` and those after it are done afresh."""
    summary = RunSummary(plan.project.workspace, reporter.warnings)
    reporter.run_begins(list(plan.stages))
    if warning := plan.project.recipe.warning:
        reporter.warn(warning)
    try:
        _run_stages(plan, reporter, summary, plan.from_stage(first) if first else [])
    except StageFailed as failure:
        summary.failure = failure
    except KeyboardInterrupt:
        summary.failure = Interrupted()
    return summary


def _run_stages(
    plan: Plan, reporter: StageReporter, summary: RunSummary, forced: Sequence[str]
) -> None:
    workspace = plan.project.workspace
    with using_workspace(workspace, reporter), staying_awake():
        for name in forced:
            write_record(workspace, name, StageRecord())
        logs = new_log_folder(workspace)
        session = Session(plan.project.toolset, reporter, logs, facts=summary.facts)
        try:
            for stage, jobs in plan.stages.items():
                session.stage, session.forced = stage, stage in forced
                before_first = bool(forced) and stage not in forced
                _StageRun(session, reporter, summary, before_first).run(jobs)
            summary.manifest = str(write_manifest(workspace, plan.stages, summary.facts, reporter))
        finally:
            for action in session.after_run:
                with suppress(OSError):
                    action()


class _StageRun:
    """One stage's turn. With `before_first`, --from names a later stage."""

    def __init__(
        self, session: Session, reporter: StageReporter, summary: RunSummary, before_first: bool
    ) -> None:
        self._session = session
        self._reporter = reporter
        self._summary = summary
        self._before_first = before_first
        self._record = read_record(summary.workspace, session.stage)
        self._start = time.monotonic()
        self._begun = False

    def run(self, jobs: Sequence[Job]) -> None:
        try:
            for job in jobs:
                if not (job.check and self._before_first):
                    self._bring_up_to_date(job)
        except (WoaError, OSError) as error:
            failure = explained(self._session, error)
            self._end("failed", str(failure.log))
            raise failure from error
        except KeyboardInterrupt:
            self._end("interrupted")
            raise
        names = {job.name for job in jobs}
        self._record.jobs = {name: job for name, job in self._record.jobs.items() if name in names}
        self._end("done")

    def _bring_up_to_date(self, job: Job) -> None:
        key, past = job.key(self._session), self._record.jobs.get(job.name)
        if job.record_in:
            past = None if self._session.forced else read_job(job.record_in)
        if past and past.digest != key and past.digest == job.former_key(self._session):
            past.digest = key
            self._save(self._record.state)
        due = job.always and not self._before_first
        if past and past.digest == key and past.intact and job.holds() and not due:
            self._session.facts.stored.update(past.facts)
            if self._record.jobs.get(job.name) != past:
                self._record.jobs[job.name] = past
                self._save(self._record.state)
        else:
            self._run_job(job, key)
        if job.after_run:
            self._session.after_run.append(job.after_run)

    def _run_job(self, job: Job, key: str) -> None:
        session = self._session
        if not self._begun:
            self._begun = True
            self._reporter.stage_begins(session.stage)
        self._record.jobs.pop(job.name, None)
        self._save("running")
        if job.record_in:
            write_job(job.record_in, None)
        session.trace = trace = JobTrace()
        start = time.monotonic()
        for step in job.steps:
            step.run(session)
        outputs = {str(path): fingerprint(path) for path in trace.outputs}
        seconds = round(time.monotonic() - start, 2)
        record = JobRecord(key, outputs, trace.commands, trace.facts.stored, seconds)
        self._record.jobs[job.name] = record
        if job.record_in:
            write_job(job.record_in, record)

    def _end(self, state: State, log: str | None = None) -> None:
        if self._begun or state != self._record.state:
            self._record.finished = datetime.now(UTC).isoformat(timespec="seconds")
            self._record.log = log
            if state == "done":
                self._save(state)
            else:
                with suppress(OSError):  # A full disk must not hide what stopped the stage.
                    self._save(state)
        status = "skipped" if state == "done" and not self._begun else state
        summary = StageSummary(
            self._session.stage, status, round(time.monotonic() - self._start, 2)
        )
        self._summary.stages.append(summary)
        self._reporter.stage_ends(summary)

    def _save(self, state: State) -> None:
        self._record.state = state
        write_record(self._summary.workspace, self._session.stage, self._record)
