"""What a workspace's records say has been done."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from woa.builders.project import Project
from woa.engine.records import read_record
from woa.errors import WoaError
from woa.recipes.names import STAGES, StageName
from woa.recipes.workspace import Workspace
from woa.stages import configure, patch, tools


@dataclass(frozen=True)
class StageStatus:
    name: str
    status: str
    finished: str | None
    seconds: float
    log: str | None


def stage_statuses(project: Project) -> list[StageStatus]:
    workspace, statuses = project.workspace, []
    for stage in filter(workspace.recipe.hosts_of, STAGES):
        if _is_empty(project, stage):
            continue
        record = read_record(workspace.root, stage)
        status: str = record.state
        if workspace.host.name not in workspace.recipe.hosts_of(stage):
            status = "elsewhere"
        elif status == "done" and not all(job.intact for job in record.jobs.values()):
            status = "changed"
        statuses.append(StageStatus(stage, status, record.finished, record.seconds, record.log))
    return statuses


def _is_empty(project: Project, stage: StageName) -> bool:
    """Whether the recipe gives no work to one of the stages that every recipe has."""
    planners = {"tools": tools.plan, "patch": patch.plan, "configure": configure.plan}
    if stage in planners and project.host.name in project.recipe.hosts_of(stage):
        with suppress(WoaError):
            return not planners[stage](project)
    return False


def last_wheel(workspace: Workspace) -> Path | None:
    """The audited wheel: in the output folder if it is still there, or else in the workspace."""
    audit, fix = (read_record(workspace.root, stage) for stage in ("audit", "wheel-fix"))
    if audit.state != "done":
        return None
    for job in (audit.jobs.get("delivery"), fix.jobs.get("wheel")):
        if job and job.intact and job.outputs:
            return Path(next(iter(job.outputs)))
    return None
