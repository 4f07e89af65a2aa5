"""A recipe's folder under WOA_HOME: taking it for a run, and saying what is in it."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from woa.formats.stored import read_stored, write_stored
from woa.jobs.records import read_record
from woa.recipes.names import STAGES
from woa.recipes.setup import Setup, short_id
from woa.system.files import locked, remove
from woa.system.host import create_home
from woa.system.progress import Reporter

_RUNS_WITH_LOGS = 50
_IDENTITY = "workspace.json"


@dataclass(frozen=True)
class StageStatus:
    name: str
    status: str
    finished: str | None
    seconds: float
    log: str | None


@contextmanager
def locking_workspace(setup: Setup, reporter: Reporter) -> Iterator[None]:
    """Two recipes may share a user's tree, so that is locked too."""
    locks = create_home(setup.host.home) / "locks"
    with ExitStack() as held:
        for folder in (setup.workspace, Path(os.path.realpath(setup.tree))):
            held.enter_context(locked(locks / f"{short_id(folder)}.lock", str(folder), reporter))
        yield


@contextmanager
def using_workspace(setup: Setup, reporter: Reporter) -> Iterator[None]:
    with locking_workspace(setup, reporter):
        Path(setup.temp).mkdir(exist_ok=True)
        identity = {"recipe": setup.reference, "source": setup.options.source}
        write_stored(Path(setup.workspace, _IDENTITY), identity)
        yield


def new_log_folder(setup: Setup) -> Path:
    logs = Path(setup.workspace, "logs")
    for old in sorted(logs.glob("*"))[: 1 - _RUNS_WITH_LOGS]:
        remove(old)
    return logs / datetime.now(UTC).strftime("%Y%m%d-%H%M%S-%f")[:-3]


def with_other_trees(setup: Setup) -> list[Setup]:
    """Without --source, a recipe stands for all the trees that it has been run on."""
    if setup.options.source:
        return [setup]
    workspace = Path(setup.workspace)
    files = sorted(workspace.parent.glob(f"{workspace.name}+*/{_IDENTITY}"))
    trees = filter(None, (read_stored(file).get("source") for file in files))
    others = (replace(setup.options, source=Path(tree)) for tree in trees)
    return [setup, *(replace(setup, options=options) for options in others)]


def stage_statuses(setup: Setup) -> list[StageStatus]:
    statuses = []
    for stage in filter(setup.recipe.hosts_of, STAGES):
        record = read_record(setup.workspace, stage)
        status: str = record.state
        if setup.host.name not in setup.recipe.hosts_of(stage):
            status = "elsewhere"
        elif status == "done" and not all(job.intact for job in record.jobs.values()):
            status = "changed"
        statuses.append(StageStatus(stage, status, record.finished, record.seconds, record.log))
    return statuses


def last_wheel(setup: Setup) -> Path | None:
    """The audited wheel: in the output folder if it is still there, or else in the workspace."""
    audit, fix = (read_record(setup.workspace, stage) for stage in ("audit", "wheel-fix"))
    jobs = [audit.jobs.get("delivery"), fix.jobs.get("wheel")] if audit.state == "done" else []
    return next((Path(path) for job in jobs if job and job.intact for path in job.outputs), None)
