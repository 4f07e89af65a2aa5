"""Runs the recipe's tests, or its smoke script, on a device."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path, PurePath

from woa.builders.bazel.command_line import WHEEL_VARIABLE, testing_command, wheel_hash_file
from woa.builders.bazel.events import event_flags
from woa.builders.bazel.progress import follow
from woa.builders.bazel.results import ResultCollector
from woa.devices.device import Device, DeviceLost
from woa.errors import CommandError, UsageError, WoaError
from woa.formats.stored import read_stored, write_stored
from woa.jobs.session import Session
from woa.jobs.steps import Call, Job, Step, Write, fingerprint
from woa.recipes.setup import Setup
from woa.reports.report import Problem, Report, one_line, report_from
from woa.runfiles.repair import repair_zip
from woa.stages.zip_repair import runfiles_zip
from woa.system.files import remove, write_file
from woa.system.process import Command
from woa.system.redact import redact
from woa.testing import install_wheel, smoke

_BUILD_FAILED, _TESTS_FAILED, _NO_TESTS = 1, 3, 4
_NOTHING_RAN = Problem("no test ran", "Check the recipe's [test] targets, and the filters.")


class DidNotPass(WoaError):
    """The report says why."""


@dataclass
class Trial:
    """What to test, and then what came of it: `report` is there even if the run was cut short.

    `only` replaces the recipe's targets. `excused` tells the failures that do not count.
    """

    device: Device
    smoke: bool = False
    only: Sequence[str] = ()
    excused: Callable[[Report], Collection[str]] = lambda report: ()
    report: Report | None = field(default=None, init=False)


def plan(setup: Setup, trial: Trial) -> list[Job]:
    if trial.smoke or not setup.recipe.test.targets:
        script = smoke.Smoke(setup, trial.device)

        def run_smoke(session: Session) -> None:
            trial.report = Report([script.run(session)])
            _judge(trial)

        return [Job("smoke", [Call(script.text, run_smoke, script.commands)], always=True)]
    if any("--build_event_json_file" in word for word in testing_command(setup).words):
        raise UsageError(
            "conflicting-options",
            "woa test needs --build_event_json_file for itself",
            "Use --build_event_binary_file or --build_event_text_file.",
        )
    text = f"run the tests on the device '{trial.device.name}', and read Bazel's build events"
    step = Call(text, lambda session: _run_suite(session, trial), [_command(setup, trial)])
    steps: list[Step] = [step]
    if trial.only:
        # So many labels may not fit on a Windows command line.
        steps.insert(0, Write(_labels_file(setup), "".join(f"{each}\n" for each in trial.only)))
    first = [install_wheel.plan(setup, trial.device)] if setup.recipe.test.install_wheel else []
    return [*first, Job("tests", steps, always=True)]


def left_to_pass(setup: Setup) -> list[str]:
    """The tests that failed or did not get to run the last time."""
    report = report_from(read_stored(_report_file(setup)))
    if not (report and report.tests):
        raise UsageError(
            "no-earlier-results",
            f"--failed: {setup.recipe.name} has no earlier results",
            "Run all the tests first.",
        )
    return [test.label for test in report.tests if test.failed or test.status == "not-run"]


def _report_file(setup: Setup) -> Path:
    return Path(setup.workspace, "last-tests.json")


def _labels_file(setup: Setup) -> PurePath:
    return setup.workspace / "failed-tests.txt"


def _events_file(setup: Setup) -> str:
    return (setup.workspace / "test-events.json").as_posix()


def _command(setup: Setup, trial: Trial) -> Command:
    reporting = ["--keep_going", *event_flags(_events_file(setup))]
    flags = [*reporting, *trial.device.bazel_test_flags()]
    if not trial.only:
        return testing_command(setup, *flags)
    labels = f"--target_pattern_file={_labels_file(setup).as_posix()}"
    return testing_command(setup, *flags, labels, targets=[])


def _run_suite(session: Session, trial: Trial) -> None:
    setup = session.setup
    trial.device.prepare()
    archive = Path(runfiles_zip(setup)).resolve() if setup.recipe.package.zip else None
    before = archive and fingerprint(archive)
    _run_bazel(session, trial)
    if archive and fingerprint(archive) != before:
        repair_zip(archive, reporter=session.reporter)
    _judge(trial)


def _run_bazel(session: Session, trial: Trial) -> None:
    setup = session.setup
    command = _command(setup, trial)
    if setup.recipe.test.install_wheel:
        # Bazel cannot see an installed wheel, and would go on trusting the old one's results.
        digest = session.facts["wheel-sha256"]
        write_file(Path(wheel_hash_file(setup)), f"{digest}\n")
        command = replace(command, env={**(command.env or {}), WHEEL_VARIABLE: digest})
    events = Path(_events_file(setup))
    remove(events)
    collector = ResultCollector(events, session.logs / "tests", session.reporter)
    failure = None
    try:
        with collector:
            session.run(command, "testing", follow=follow)
    except CommandError as error:
        failure = error
    except KeyboardInterrupt:
        _keep(setup, trial, Report(collector.results, Problem("the run was interrupted")))
        raise
    finally:
        # It holds Bazel's whole environment and command line, credentials included.
        remove(events)
    if failure and not collector.results and failure.returncode != _NO_TESTS:
        raise failure
    _spare_the_unreachable(collector, trial.device)
    _keep(setup, trial, Report(collector.results, _problem(collector, trial.device, failure)))


def _keep(setup: Setup, trial: Trial, report: Report) -> None:
    trial.report = report
    if report.tests:
        write_stored(_report_file(setup), asdict(report))


def _spare_the_unreachable(collector: ResultCollector, device: Device) -> None:
    """A connection that falls silent may use up a test's time before ssh gives up on it."""
    if late := [test for test in collector.results if test.status == "timed-out"]:
        try:
            device.prepare()
        except DeviceLost:
            for test in late:
                collector.blame_device(test)


def _problem(
    collector: ResultCollector, device: Device, failure: CommandError | None
) -> Problem | None:
    from woa.explain.diagnose import explain_log

    statuses = {test.status for test in collector.results}
    if collector.device_lost:
        fix = "That says nothing about the tests. Run this again when the device is back."
        return Problem(f"the connection to {device.name} was lost", fix)
    events, code = collector.events, failure.returncode if failure else 0
    explained = {
        _NO_TESTS: True,
        _TESTS_FAILED: bool(statuses - {"passed", "skipped"}),
        _BUILD_FAILED: "failed-to-build" in statuses and not events.stray_faults,
    }
    if failure and failure.log and not (explained.get(code) and events.finished):
        cause = next(iter(events.stray_faults), "").partition("\n")[0]
        cause = cause or explain_log(failure.log).first_error or "see its log"
        return Problem(f"{failure.message}: {one_line(redact(cause))}", log=str(failure.log))
    if statuses <= {"skipped"}:
        return replace(_NOTHING_RAN, log=str(failure.log) if failure else None)
    if "not-run" in statuses:
        return Problem("some tests did not get to run", "Run them with --failed.")
    return None


def _judge(trial: Trial) -> None:
    assert trial.report
    if reason := why_not_passed(trial.report, trial.excused(trial.report)):
        raise DidNotPass("tests-failed", reason)


def why_not_passed(report: Report, excused: Collection[str]) -> str | None:
    if report.problem:
        return report.problem.message
    if not (count := len([label for label in report.failures if label not in excused])):
        return None
    if excused:
        return f"{count} new failure{'s' * (count > 1)}"
    return f"{count} of {len(report.tests)} test{'s' * (len(report.tests) > 1)} failed"
