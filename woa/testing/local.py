"""woa test with the build on this machine."""

from woa.builders.project import Project
from woa.pipeline.plan import Plan, make_plan
from woa.pipeline.runner import StageReporter
from woa.pipeline.uses import execute_with_used
from woa.reports.report import Report
from woa.testing.device import choose_device
from woa.testing.outcome import RunOutcome
from woa.testing.request import TestRequest
from woa.testing.stage import Excuses, FailedTests, TestStage, left_to_pass


class LocalRun:
    """A run that is planned. It has no `plan` if --failed finds nothing to run again."""

    def __init__(
        self, project: Project, request: TestRequest, excused: Excuses, reporter: StageReporter
    ) -> None:
        make_plan(project, "test")  # A host that cannot build needs to hear that, not of devices.
        self._project = project
        self._first_stage = request.run.first_stage
        self._reporter = reporter
        self._device = choose_device(project, request.device, reporter)
        self._stage = TestStage(project, self._device, excused)
        only = left_to_pass(project.workspace) if request.failed else []
        self.plan: Plan | None = None
        if only or not request.failed:
            self.plan = make_plan(project, "test", self._stage.jobs(request, only))

    def run(self) -> RunOutcome:
        device = {"device": self._device.name}
        if self.plan is None:
            return RunOutcome({"recipe": self._project.recipe.name, **device}, Report())
        summary = execute_with_used(self.plan, self._reporter, self._first_stage)
        failure = summary.failure
        if failure and isinstance(failure.__cause__, FailedTests):
            failure = None
        return RunOutcome(summary.fields | device, self._stage.report, failure)
