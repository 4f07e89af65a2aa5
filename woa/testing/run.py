"""woa test, from the request to the verdict."""

from woa.errors import UsageError
from woa.pipeline.plan import Plan
from woa.pipeline.run import StageReporter
from woa.testing.local import LocalRun
from woa.testing.remote.run import RemotePlan, RemoteRun, remote_project
from woa.testing.request import TestRequest
from woa.testing.verdict import Judge, Verdict


def run_tests(request: TestRequest, reporter: StageReporter) -> Verdict | Plan | RemotePlan:
    """Build what is not built yet, and test it. A dry run gives the plan instead."""
    elsewhere = remote_project(request)
    project = elsewhere or request.run.project_to_run()
    judge = Judge(project, request)
    run: LocalRun | RemoteRun
    if elsewhere and (request.python or request.python_root):
        raise UsageError(
            "conflicting-options",
            f"{project.recipe.name} is built on the device, and tested with the Python there",
            "Leave out --python and --python-root.",
        )
    if elsewhere:
        run = RemoteRun(project, request, reporter)
    else:
        run = LocalRun(project, request, judge.excused, reporter)
    if request.run.dry_run:
        return run.plan
    return judge.conclude(run.run(), reporter)
