"""One version of Python's part in the work, as jobs: building its wheel, and testing one."""

import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from woa.devices import statuses
from woa.devices.device import Device
from woa.engine.facts import DELIVERED_WHEEL, FIXED_WHEEL, SOURCES
from woa.engine.job import Job
from woa.engine.manifest import write_manifest
from woa.engine.records import read_record
from woa.engine.runner import Stages
from woa.engine.session import Session
from woa.engine.steps import Call
from woa.errors import CommandTimeout, Finding, WoaError
from woa.explain import pytest_log
from woa.python.build.choose import BuildTools
from woa.python.build.delivery import write_wheel
from woa.python.build.plan import WheelPlan
from woa.python.context import PythonContext
from woa.python.env.base import base_python
from woa.python.env.cache import digest
from woa.python.interpreter import Interpreter, short_version
from woa.python.model import Failure, WheelhouseRequest
from woa.python.resolve.pip_settings import PipSettings
from woa.python.wheel_build import testing
from woa.python.wheel_build.model import VersionResult, WheelBuildRequest
from woa.python.wheel_build.settings import VersionSettings, WheelTests
from woa.python.wheel_context import WheelContext
from woa.reports.report import Status
from woa.system.redact import redact


class VersionBuild:
    """`scratch` is a folder that lasts as long as the command."""

    def __init__(
        self,
        interpreter: Interpreter,
        settings: VersionSettings,
        request: WheelBuildRequest,
        scratch: Path,
        context: PythonContext,
        pip_settings: PipSettings,
    ) -> None:
        self.interpreter, self.settings, self.request = interpreter, settings, request
        self.name = short_version(interpreter.version)
        self._scratch, self._context = scratch, context
        wanted = WheelhouseRequest(
            python=interpreter.version,
            python_root=interpreter.source if isinstance(interpreter.source, Path) else None,
            out=request.out,
            find_links=request.find_links,
            offline=context.offline,
            remote_cache=request.remote_cache,
            build=settings.build,
        )
        host, pins, reporter = context.host, context.pins, context.reporter
        opened = WheelContext.open(wanted, host, context.store(), pins, reporter, pip_settings)
        self._tools = BuildTools(opened)
        self._target = self._tools.context.target
        self.plan = WheelPlan(self._tools, request.source, project=settings.plan)
        # The version that built the wheel which this one tests. It is another's under abi3.
        self.builder = self
        self._device: Device | None = None
        self._result = VersionResult(python=self.name, status="skipped")

    @property
    def stages(self) -> Stages:
        """All its jobs. Only the first version runs before-all."""
        return {**self._before_all, **self.plan.stages, **self._testing, **self._delivery}

    @property
    def wheel(self) -> Path:
        return Path(self.builder.plan.session.facts[FIXED_WHEEL])

    def installs(self, wheel: Path) -> bool:
        with suppress(InvalidWheelFilename):
            return self._target.rank(parse_wheel_filename(wheel.name)[3]) is not None
        return False

    def before_all(self) -> VersionResult | None:
        """Run before-all. There is a result only if that fails."""
        failure = self.plan.run(self._before_all)
        return self._failed("failed-to-build", failure) if failure else None

    def build(self, jobs: int) -> Path | VersionResult:
        """The audited wheel, or the result that says why there is none."""
        self._tools.jobs = jobs
        wheel = self.plan.build()
        return self._failed("failed-to-build", wheel) if isinstance(wheel, Failure) else wheel

    def test(self, device: Device | None) -> VersionResult:
        self._device, start = device, time.monotonic()
        failure = self.plan.run(self._testing)
        if failure and not self._result.problem:
            self._result = self._failed("not-run", failure)
        seconds = round(time.monotonic() - start, 3) if self.settings.tests else 0
        return replace(self._result, wheel=self.wheel.name, seconds=seconds)

    def deliver(self) -> dict[str, Any]:
        """Hand over the wheel with its manifest. Returns the fields of a result that this sets."""
        if failure := self.plan.run(self._delivery):
            return {"problem": _problem(failure)}
        session = self.plan.session
        project = parse_wheel_filename(self.wheel.name)[0]
        subject = {"project": project, "python": self.name, "target": self._target.host_name}
        ran = [name for name in self.stages if read_record(self.plan.work, name).jobs]
        manifest = write_manifest(self.plan.work, ran, session, subject)
        return {"path": Path(session.facts[DELIVERED_WHEEL]), "manifest": manifest}

    def earlier_wheels(self) -> list[Path]:
        """The project's wheels for this version in the output folder."""
        job = read_record(self.plan.work, "deliver").jobs.get("wheel")
        names = {Path(job.facts[DELIVERED_WHEEL.key]).name.partition("-")[0]} if job else set()
        names |= {name.replace("-", "_") for name in self.plan.session.facts.group(SOURCES)}
        wheels = (it for name in names for it in self.request.out.absolute().glob(f"{name}-*.whl"))
        return sorted(filter(self.installs, wheels))

    @property
    def _before_all(self) -> Stages:
        if not (command := self.settings.plan.before_all):
            return {}

        def run(_: Session) -> None:
            self.plan.before_all(self._scratch / "before-all")

        step = Call(f"run {command.origin}, once for all versions: {command.text}", run)
        return {"before-all": [Job("command", [step], always=True)]}

    @property
    def _testing(self) -> Stages:
        if not (tests := self.settings.tests):
            return {}

        def run(session: Session) -> None:
            assert self._device
            session.trace.commands += filter(None, map(redact, [tests.before, tests.command]))
            self._result = self._test(self.wheel, tests, self._device, self._context)
            if problem := self._result.problem:
                raise WoaError(problem.id, problem.message)

        packages = ", ".join(["the wheel", *tests.packages.requirements])
        commands = filter(None, [tests.before, tests.command])
        lines = [
            f"install {packages} in a clean venv",
            *(f"run on the device: {it}" for it in commands),
        ]
        return {"test": [Job("tests", [Call("\n".join(lines), run)], always=True)]}

    @property
    def _delivery(self) -> Stages:
        out = self.request.out.absolute()

        def copy(session: Session) -> None:
            write_wheel(session.host.home, self.wheel, out / self.wheel.name)
            session.learn(DELIVERED_WHEEL, str(out / self.wheel.name))

        step = Call(f"copy the wheel to {out}, and write its manifest beside it", copy)
        return {"deliver": [Job("wheel", [step], always=True)]}

    def _test(
        self, wheel: Path, tests: WheelTests, device: Device, context: PythonContext
    ) -> VersionResult:
        folder, base = self._scratch / self.name, base_python(self.interpreter, context)
        snapshot = self.settings.plan.snapshot
        if self.builder.settings.plan.before_build:  # The tests may need what that has made.
            snapshot = snapshot.at(self.builder.plan.work / "src")
        testing.lay_out(folder, wheel, tests, base, device, context)
        testing.copy_sources(folder, snapshot, self.request.source, tests)
        mark = digest(self.request.source.resolve(), device.name)[:6]
        name = f"{wheel.name.partition('-')[0]}-{mark}-{self._target.abi}.log"
        log = Path(context.host.home.python, "logs", name)
        log.parent.mkdir(exist_ok=True)
        try:
            status = testing.run_command(folder, wheel, snapshot, tests, device, log, context)
        except CommandTimeout:
            found = pytest_log.of_timeout(log, tests.timeout)
            return VersionResult(python=self.name, status="timed-out", log=log, **found._asdict())
        passed = VersionResult(python=self.name, status="passed", log=log)
        if status == 0:
            return replace(passed, summary=pytest_log.summary_of(log))
        found = pytest_log.of_failure(log, status, statuses.describe(status))
        return replace(passed, status="failed", **found._asdict())

    def _failed(self, status: Status, failure: Failure) -> VersionResult:
        problem = _problem(failure)
        return VersionResult(python=self.name, status=status, problem=problem, log=failure.log)


def _problem(failure: Failure) -> Finding:
    return Finding(failure.id, "error", failure.first_error, failure.fix)
