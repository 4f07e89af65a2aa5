"""Carries out a plan: in order, skipping what still holds, and recording each job last."""

import hashlib
import json
import time
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from woa.errors import WoaError
from woa.jobs.records import JobRecord, StageRecord, State, read_record, write_record
from woa.jobs.session import Session, Trace
from woa.jobs.steps import Job, fingerprint
from woa.pipeline.failure import explained
from woa.pipeline.manifest import write_manifest
from woa.pipeline.plan import Plan
from woa.pipeline.workspace import new_log_folder, using_workspace
from woa.system.power import staying_awake
from woa.system.progress import Reporter


@dataclass(frozen=True)
class StageSummary:
    name: str
    status: str
    seconds: float


@dataclass
class RunSummary:
    """Filled as the run goes, so that it also tells how far a failed one came."""

    stages: list[StageSummary] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    manifest: str | None = None


class StageReporter(Reporter):
    def stage_begins(self, name: str) -> None:
        """Not called for a stage that has nothing to do."""

    def stage_ends(self, outcome: StageSummary) -> None:
        """Called for every stage that is reached."""


def execute(
    plan: Plan, watcher: StageReporter, outcome: RunSummary, first: str | None = None
) -> None:
    """`first` and the stages after it are done afresh."""
    setup = plan.setup
    forced = plan.from_stage(first) if first else []
    with using_workspace(setup, watcher), staying_awake():
        for stage in forced:
            write_record(setup.workspace, stage, StageRecord())
        session = Session(setup, watcher, new_log_folder(setup), facts=outcome.facts)
        for stage, jobs in plan.stages.items():
            session.stage, session.forced = stage, stage in forced
            before_first = bool(forced) and stage not in forced
            _StageRun(session, watcher, outcome, before_first).run(jobs)
        outcome.manifest = str(write_manifest(plan, outcome.facts))


class _StageRun:
    def __init__(
        self, session: Session, watcher: StageReporter, outcome: RunSummary, before_first: bool
    ) -> None:
        self._session = session
        self._watcher = watcher
        self._outcome = outcome
        self._before_first = before_first
        self._record = read_record(session.setup.workspace, session.stage)
        self._start = time.monotonic()
        self._begun = False

    def run(self, jobs: Sequence[Job]) -> None:
        try:
            for job in jobs:
                if not (job.check and self._before_first):
                    self._bring_up_to_date(job)
        except (WoaError, OSError) as error:
            failure = explained(self._session, error)
            self._record.log = str(failure.log)
            self._end("failed")
            raise failure from error
        except KeyboardInterrupt:
            self._end("interrupted")
            raise
        names = {job.name for job in jobs}
        self._record.jobs = {name: job for name, job in self._record.jobs.items() if name in names}
        self._end("done")

    def _bring_up_to_date(self, job: Job) -> None:
        session = self._session
        digest = _digest(job, session)
        past = self._record.jobs.get(job.name)
        due = job.always and not self._before_first
        if past and past.digest == digest and past.intact and job.holds() and not due:
            session.facts.update(past.facts)
            return
        if not self._begun:
            self._begun = True
            self._watcher.stage_begins(session.stage)
        self._record.jobs.pop(job.name, None)
        self._save("running")
        session.trace = trace = Trace()
        start = time.monotonic()
        for step in job.steps:
            step.run(session)
        outputs = {str(path): fingerprint(path) for path in trace.outputs}
        seconds = round(time.monotonic() - start, 2)
        self._record.jobs[job.name] = JobRecord(
            digest, outputs, trace.commands, trace.facts, seconds
        )

    def _end(self, state: State) -> None:
        if self._begun or state != self._record.state:
            self._record.finished = datetime.now(UTC).isoformat(timespec="seconds")
            self._record.log = self._record.log if state == "failed" else None
            with suppress(OSError) if state != "done" else nullcontext():
                self._save(state)
        status = "skipped" if state == "done" and not self._begun else state
        result = StageSummary(self._session.stage, status, round(time.monotonic() - self._start, 2))
        self._outcome.stages.append(result)
        self._watcher.stage_ends(result)

    def _save(self, state: State) -> None:
        self._record.state = state
        write_record(self._session.setup.workspace, self._session.stage, self._record)


def _digest(job: Job, session: Session) -> str:
    steps = [] if job.inputs_only else [step.describe() for step in job.steps]
    text = json.dumps([steps, job.inputs(session)], sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()
