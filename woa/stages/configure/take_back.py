"""Takes back the edits and links that have changed in the recipe, or left it."""

from collections.abc import Collection, Mapping
from pathlib import Path, PurePath

from woa.engine.job import Job
from woa.recipes.workspace import Workspace
from woa.sources.edits import MadeEdits
from woa.stages.configure import consent


def plan(
    workspace: Workspace, edit_plans: Mapping[PurePath, str], links: Collection[PurePath]
) -> list[Job]:
    if not workspace.host.live:
        return []
    made = _made(workspace)
    plans = {made.name_of(Path(file)): plan for file, plan in edit_plans.items()}
    stale = {edit.file for edit in made.edits if plans.get(edit.file) != edit.plan}
    stale |= made.links.keys() - {made.name_of(Path(link)) for link in links}
    return [_job(workspace, name) for name in sorted(stale)]


def _job(workspace: Workspace, name: str) -> Job:
    text = f"take back what an earlier recipe added: {workspace.tree / name}"
    step = consent.change(
        workspace,
        text,
        by_hand=text,
        folder=lambda: (workspace.tree / name).parent,
        is_done=lambda: False,
        make=lambda: _made(workspace).take_back(name.__eq__),
    )
    return Job(f"take-back.{name}", [step], always=True)


def _made(workspace: Workspace) -> MadeEdits:
    return MadeEdits(workspace.host.home, Path(workspace.tree))
