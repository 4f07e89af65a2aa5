"""The output folder: what the project installs and the DLLs that it needs, once audited."""

from pathlib import Path, PurePath

from woa.builders import folders
from woa.builders.project import Project
from woa.jobs.facts import INSTALLED
from woa.jobs.job import Job
from woa.jobs.session import Session
from woa.jobs.steps import Call
from woa.recipes import prefixes
from woa.stages.build.delivery import deliver
from woa.stages.build.dlls import with_dlls
from woa.stages.preflight import stop_on_errors


def plan(project: Project, out: PurePath) -> Job:
    workspace, recipe = project.workspace, project.recipe
    # Audited apart, as the user's own files in the output folder are not the build's concern.
    folder = workspace.root / "output"

    def add_dlls(_: Session) -> None:
        own = folders.files_in(Path(prefixes.installed(workspace)))
        used = folders.files_in(Path(prefixes.used_on_path(workspace))) if recipe.uses else {}
        folders.fill(Path(folder), with_dlls(own, used))

    def audit(session: Session) -> None:
        from woa.audit.paths import audit_path

        external = recipe.wheel.external_dlls
        findings = audit_path(Path(folder), machine=recipe.target_arch, external_dlls=external)
        stop_on_errors(session, findings)

    def hand_over(session: Session) -> None:
        files = folders.files_in(Path(folder))
        deliver(files, Path(out), workspace, session.reporter)
        if files:
            session.learn(INSTALLED, str(out))
        else:
            session.reporter.warn(f"the project installs nothing, so nothing went to {out}")

    steps = [Call(f"gather that in {folder}, with the DLLs that it imports", add_dlls)]
    if recipe.target.startswith("windows"):
        steps.append(Call(f"check that it will load on a clean {recipe.target} machine", audit))
    steps.append(Call(f"copy it to {out}, and delete what woa left there earlier", hand_over))
    return Job("output", steps, lambda _: out, always=True)
