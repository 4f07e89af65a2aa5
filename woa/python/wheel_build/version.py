"""One version of Python's part in the work: building its wheel, and testing one."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from packaging.utils import parse_wheel_filename

from woa.devices.device import Device
from woa.errors import CommandTimeout, Finding, WoaError
from woa.python.base import base_python, root_of
from woa.python.cache import digest
from woa.python.context import PythonContext
from woa.python.interpreter import Interpreter, short_version
from woa.python.wheel_build import diagnosis, testing
from woa.python.wheel_build.model import VersionResult, WheelBuildRequest
from woa.python.wheel_build.settings import VersionSettings, WheelTests
from woa.reports.report import Status
from woa.system.progress import Reporter
from woa.wheelhouse.building import KEPT_SOURCE
from woa.wheelhouse.model import Failure, Provided, WheelhouseRequest
from woa.wheelhouse.project import build_wheel, run_before_all
from woa.wheelhouse.project_plan import ProjectPlan
from woa.wheelhouse.target import PythonTarget


@dataclass(frozen=True)
class VersionBuild:
    """`work` is a folder that lasts as long as the command."""

    interpreter: Interpreter
    settings: VersionSettings
    request: WheelBuildRequest
    work: Path
    context: PythonContext

    @property
    def name(self) -> str:
        return short_version(self.interpreter.version)

    @cached_property
    def _target(self) -> PythonTarget:
        return PythonTarget.parse(self.interpreter.version, "win_arm64")

    def installs(self, wheel: Path) -> bool:
        return self._target.rank(parse_wheel_filename(wheel.name)[3]) is not None

    def before_all(self, reporter: Reporter) -> Path | VersionResult:
        """Run before-all. The result is the folder of the programs that it has installed."""
        return self._do(run_before_all, self.settings.plan, None, reporter)

    def build(
        self, jobs: int, more_path: Sequence[Path], reporter: Reporter
    ) -> Path | VersionResult:
        """The audited wheel, or the result that says why there is none."""
        plan = replace(self.settings.plan, more_path=more_path)
        return self._do(build_wheel, plan, jobs, reporter)

    def _do(
        self,
        step: Callable[..., Path | Provided | Failure],
        plan: ProjectPlan,
        jobs: int | None,
        reporter: Reporter,
    ) -> Path | VersionResult:
        context = replace(self.context, reporter=reporter)
        try:
            root = root_of(self.interpreter, context)
        except WoaError as error:
            fix = f"{error.fix}\nOr give --python-root the folder of a Windows CPython {self.name}."
            return self._failed("failed-to-build", WoaError(error.id, error.message, fix))
        request = WheelhouseRequest(
            python=self.interpreter.version,
            python_root=root,
            out=self.work / f"wheel-{self.name}",
            find_links=self.request.find_links,
            offline=context.offline,
            jobs=jobs,
            build=self.settings.build,
        )
        source, store = self.request.source, context.store()
        done = step(source, request, context.host, store, context.pins, reporter, plan)
        if isinstance(done, Failure):
            cause = WoaError(done.id, done.first_error, done.fix)
            return replace(self._failed("failed-to-build", cause), log=done.log)
        return done.path if isinstance(done, Provided) else done

    def test(self, wheel: Path, device: Device | None, reporter: Reporter) -> VersionResult:
        if not (device and self.settings.tests):
            return VersionResult(python=self.name, status="skipped", wheel=wheel.name)
        start, context = time.monotonic(), replace(self.context, reporter=reporter)
        try:
            result = self._test(wheel, self.settings.tests, device, context)
        except WoaError as error:
            result = self._failed("not-run", error)
        return replace(result, wheel=wheel.name, seconds=round(time.monotonic() - start, 3))

    def _test(
        self, wheel: Path, tests: WheelTests, device: Device, context: PythonContext
    ) -> VersionResult:
        folder, base = self.work / self.name, base_python(self.interpreter, context)
        snapshot = self.settings.plan.snapshot
        if (prepared := wheel.with_name(KEPT_SOURCE)).is_dir():
            snapshot = snapshot.at(prepared)
        testing.lay_out(folder, wheel, tests, base, device, context)
        testing.copy_sources(folder, snapshot, self.request.source, tests)
        mark = digest(self.request.source.resolve(), device.name)[:6]
        name = f"{wheel.name.partition('-')[0]}-{mark}-{self._target.abi}.log"
        log = Path(context.host.home.python, "logs", name)
        log.parent.mkdir(exist_ok=True)
        try:
            status = testing.run_command(folder, wheel, snapshot, tests, device, log, context)
        except CommandTimeout:
            found = diagnosis.of_timeout(log, tests.timeout)
            return VersionResult(python=self.name, status="timed-out", log=log, **found._asdict())
        passed = VersionResult(python=self.name, status="passed", log=log)
        if status == 0:
            return replace(passed, summary=diagnosis.summary_of(log))
        return replace(passed, status="failed", **diagnosis.of_failure(log, status)._asdict())

    def _failed(self, status: Status, error: WoaError) -> VersionResult:
        problem = Finding(error.id, "error", error.message, error.fix)
        return VersionResult(python=self.name, status=status, problem=problem)
