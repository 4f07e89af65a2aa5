"""Builds a project's wheels, tests them, and hands over those that pass."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from woa.devices.device import Device
from woa.errors import Finding, UsageError, WoaError
from woa.formats.pe import machine_of
from woa.python.cache import scratch_folder
from woa.python.context import PythonContext
from woa.python.environment import check_device
from woa.python.interpreter import is_free_threaded
from woa.python.wheel_build import selection
from woa.python.wheel_build.model import VersionResult, WheelBuildRequest, as_report
from woa.python.wheel_build.parallel import in_parallel
from woa.python.wheel_build.settings import VersionSettings
from woa.python.wheel_build.source import take_source
from woa.python.wheel_build.version import VersionBuild
from woa.reports.junit import write_junit
from woa.store.pins import load_pins
from woa.system.host import this_host
from woa.system.progress import Reporter
from woa.wheelhouse.sdist import Sdist
from woa.wheelhouse.written import write_wheel

_BUILD_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_STABLE_ABI = re.compile(rb"limited[-_]api|py-api", re.IGNORECASE)

Built = dict[str, Path | VersionResult]


def build_wheels(request: WheelBuildRequest, reporter: Reporter) -> list[VersionResult]:
    """One result for each version of Python. Only bad input is raised."""
    request.check()
    pins = load_pins(*filter(None, [request.pins]))
    context = PythonContext(this_host(), pins, reporter, request.offline, request.require_pins)
    with scratch_folder(context.host.home) as work:
        versions = _plan(request, work, context)
        device = _open_device(request, versions, context)
        results = _build_and_test(versions, device, request.jobs or context.host.cores, context)
    if request.junit:
        write_junit(request.junit, request.source.resolve().name, as_report(results), {})
    return results


def _plan(request: WheelBuildRequest, work: Path, context: PythonContext) -> list[VersionBuild]:
    interpreters = selection.named_interpreters(request.versions, request.roots, context.pins)
    host = context.host
    with context.reporter.task("Reading the project") as task:
        skip = [Path(host.home.root), *request.out.glob("*.whl")]
        snapshot, table = take_source(request.source, work / "source", skip, host.environ, task)
    required = selection.required_python(Sdist.at(snapshot.package), host.environ)
    selection.check_supported(interpreters, required)
    if not interpreters:
        interpreters = selection.supported_interpreters(required, table, context.pins)
        if names := selection.left_out(required, table, interpreters):
            context.reporter.warn(
                f"no wheel is built for {', '.join(names)}, which the project allows. "
                "Name each Python that you want with --python, or give it with --python-root"
            )
    versions = []
    for interpreter in interpreters:
        settings = VersionSettings(request, snapshot, table, interpreter, host)
        versions.append(VersionBuild(interpreter, settings, request, work, context))
    for warning in dict.fromkeys(text for it in versions for text in it.settings.warnings):
        context.reporter.warn(warning)
    return versions


def _open_device(
    request: WheelBuildRequest, versions: list[VersionBuild], context: PythonContext
) -> Device | None:
    """The device, if there are tests. Its faults come out now, and not after the builds."""
    tested = [it.interpreter.source for it in versions if it.settings.tests]
    if not tested:
        return None
    for root in tested:
        program = root / "python.exe" if isinstance(root, Path) else None
        if program and program.is_file() and machine_of(program) != "arm64":
            raise UsageError(
                "wrong-machine",
                f"{program} is not an ARM64 program, so it cannot import these wheels",
                "Give --python-root an ARM64 Python. Or build without tests: --no-test.",
            )
    try:
        device = context.open_device(request.device)
        check_device(device, "arm64")
    except UsageError as error:
        fix = f"{error.fix}\nOr build without tests: --no-test."
        raise UsageError(error.id, error.message, fix) from error
    device.prepare()
    return device


def _build_and_test(
    versions: list[VersionBuild], device: Device | None, cores: int, context: PythonContext
) -> list[VersionResult]:
    first, reporter, more_path = versions[0], context.reporter, []
    if first.settings.plan.before_all:
        programs = first.before_all(reporter)
        if isinstance(programs, VersionResult):
            return [replace(programs, python=it.name) for it in versions]
        more_path.append(programs)
    snapshot = first.settings.plan.snapshot
    shared = snapshot.shared_files()
    built = _build(versions, cores, more_path, reporter)
    if unbuilt := [it.name for it in versions if it.name not in built]:
        reporter.warn(
            f"no wheel is built for Python {', '.join(unbuilt)}, which cannot load the project's "
            "abi3 wheel. To build one, name the version with --python"
        )
    results = _test([it for it in versions if it.name in built], built, device, cores, reporter)
    changed = [
        path for path, now in snapshot.shared_files().items() if shared.get(path, now) != now
    ]
    if changed and len(versions) > 1:
        raise WoaError(
            "shared-file-changed",
            f"a build or a test wrote to its {changed[0]}, which is so large that all share it",
            "Delete that file if the build makes it. Or build for one --python at a time.",
        )
    return _deliver(results, built, first.request.out, context)


def _build(
    versions: list[VersionBuild], cores: int, more_path: list[Path], reporter: Reporter
) -> Built:
    """Each version's wheel, which is the oldest version's that it can install."""
    built: Built = {}
    # Whether a wheel serves later versions shows only when it is built.
    rounds = [[it] for it in versions] if _may_use_stable_abi(versions[0]) else [versions]
    for group in rounds:
        needed = [it for it in group if not _wheel_for(it, built) and _is_wanted(it, built)]
        at_once = max(1, min(len(needed), cores))
        work = {
            f"Python {it.name}": partial(it.build, cores // at_once, more_path) for it in needed
        }
        results = in_parallel(work, at_once, reporter)
        built |= {it.name: result for it, result in zip(needed, results, strict=True)}
    return built | {it.name: wheel for it in versions if (wheel := _wheel_for(it, built))}


def _may_use_stable_abi(version: VersionBuild) -> bool:
    files = filter(
        Path.is_file, (version.settings.plan.snapshot.package / name for name in _BUILD_FILES)
    )
    texts = [repr(version.settings.build).encode(), *map(Path.read_bytes, files)]
    return any(map(_STABLE_ABI.search, texts))


def _wheel_for(version: VersionBuild, built: Built) -> Path | None:
    wheels = (wheel for wheel in built.values() if isinstance(wheel, Path))
    return next(filter(version.installs, wheels), None)


def _is_wanted(version: VersionBuild, built: Built) -> bool:
    """A stable-ABI project gets a free-threaded wheel only on request, as that ABI has none."""
    has_abi3 = any(isinstance(it, Path) and "-abi3-" in it.name for it in built.values())
    is_named = bool(version.request.versions or version.request.roots)
    return is_named or not (has_abi3 and is_free_threaded(version.name))


def _test(
    versions: list[VersionBuild],
    built: Built,
    device: Device | None,
    cores: int,
    reporter: Reporter,
) -> list[VersionResult]:
    def test(version: VersionBuild, line: Reporter) -> VersionResult:
        wheel = built[version.name]
        return version.test(wheel, device, line) if isinstance(wheel, Path) else wheel

    return in_parallel({f"Python {it.name}": partial(test, it) for it in versions}, cores, reporter)


def _deliver(
    results: list[VersionResult], built: Built, out: Path, context: PythonContext
) -> list[VersionResult]:
    """Copy each wheel that no version found fault with."""
    rejected = {result.wheel for result in results if result.problem}
    changes: dict[str | None, dict[str, Any]] = {}
    for wheel in dict.fromkeys(it for it in built.values() if isinstance(it, Path)):
        target = out.absolute() / wheel.name
        if wheel.name in rejected:
            if target.exists():
                context.reporter.warn(f"{target} is from an earlier run")
        elif wheel.name not in changes:
            try:
                write_wheel(context.host.home, wheel, target)
                changes[wheel.name] = {"path": target}
            except WoaError as error:
                fix = "Move or delete that file, or give -o another folder."
                changes[wheel.name] = {"problem": Finding(error.id, "error", error.message, fix)}
    return [replace(result, **changes.get(result.wheel, {})) for result in results]
