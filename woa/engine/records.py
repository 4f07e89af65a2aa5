"""What each stage has done in a workspace: one file a stage, replaced atomically."""

from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePath
from typing import Any, Literal

from woa.engine.inputs import state_of_reads
from woa.formats.stored import read_stored, write_stored
from woa.system.files import fingerprint, remove

State = Literal["pending", "running", "done", "failed", "interrupted"]
_JOB_FILE = "woa-job.json"


@dataclass
class JobRecord:
    """A finished job. `digest` is its key, and `outputs` has each output's fingerprint.

    `reads` are the paths outside its key that it was seen to read, and `state` is theirs.
    """

    digest: str
    outputs: dict[str, list[int] | None]
    commands: list[str]
    facts: dict[str, Any]
    seconds: float
    reads: list[str] = field(default_factory=list)
    state: str = ""

    @property
    def intact(self) -> bool:
        if self.reads and state_of_reads(self.reads) != self.state:
            return False
        return all(fingerprint(Path(path)) == mark for path, mark in self.outputs.items())


@dataclass
class StageRecord:
    state: State = "pending"
    finished: str | None = None
    log: str | None = None
    jobs: dict[str, JobRecord] = field(default_factory=dict)

    @property
    def seconds(self) -> float:
        return round(sum(job.seconds for job in self.jobs.values()), 2)


def read_record(root: PurePath, stage: str) -> StageRecord:
    fields = read_stored(_file(root, stage))
    try:
        jobs = {name: JobRecord(**job) for name, job in fields["jobs"].items()}
        return StageRecord(fields["state"], fields["finished"], fields["log"], jobs)
    except (KeyError, TypeError, AttributeError):
        return StageRecord()


def write_record(root: PurePath, stage: str, record: StageRecord) -> None:
    write_stored(_file(root, stage), asdict(record))


def read_job(folder: PurePath) -> JobRecord | None:
    """The record of the job that made a folder."""
    try:
        return JobRecord(**read_stored(Path(folder, _JOB_FILE))["job"])
    except (KeyError, TypeError):
        return None


def write_job(folder: PurePath, record: JobRecord | None) -> None:
    if record:
        write_stored(Path(folder, _JOB_FILE), {"job": asdict(record)})
    else:
        remove(Path(folder, _JOB_FILE))


def _file(root: PurePath, stage: str) -> Path:
    return Path(root, "records", f"{stage}.json")
