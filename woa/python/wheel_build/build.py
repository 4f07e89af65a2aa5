"""Builds a project's wheels, tests them, and hands over those that pass."""

import os
import re
import tempfile
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from woa.devices.device import Device
from woa.engine.runner import Stages
from woa.errors import UsageError, WoaError
from woa.formats.pe import machine_of
from woa.python.build.keys import left_out_of_copies
from woa.python.build.sdist import Sdist
from woa.python.context import PythonContext
from woa.python.env.cache import python_scratch
from woa.python.env.environment import check_device
from woa.python.interpreter import is_free_threaded, short_version
from woa.python.resolve.pip_settings import PipSettings
from woa.python.wheel_build import selection
from woa.python.wheel_build.model import VersionResult, WheelBuildRequest, as_report
from woa.python.wheel_build.settings import VersionSettings
from woa.python.wheel_build.source import take_source
from woa.python.wheel_build.version import VersionBuild
from woa.reports.junit import write_junit
from woa.store.pins import load_pins
from woa.system.host import this_host
from woa.system.pip import Venv
from woa.system.progress import Reporter
from woa.system.threads import ThreadReporter, in_parallel

_BUILD_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_STABLE_ABI = re.compile(rb"limited[-_]api|py-api", re.IGNORECASE)

# For each version's name, the version whose wheel it takes, or why it has none.
Built = dict[str, VersionBuild | VersionResult]


def build_wheels(
    request: WheelBuildRequest, pip_settings: PipSettings, reporter: Reporter
) -> list[VersionResult]:
    """One result for each version of Python. Only bad input is raised."""
    context = _context(request, reporter)
    with ExitStack() as held:
        scratch = held.enter_context(python_scratch(context.host.home))
        versions = _plan(request, pip_settings, scratch, context, held)
        device = _open_device(request, versions, context)
        for version in versions:
            held.enter_context(version.plan.locked())
        results = _build_and_test(versions, device, request.jobs or context.host.cores, context)
    if request.junit:
        write_junit(request.junit, request.source.resolve().name, as_report(results), {})
    return results


def describe_builds(
    request: WheelBuildRequest, pip_settings: PipSettings, reporter: Reporter
) -> dict[str, Stages]:
    """The stages of each version of Python, for a dry run."""
    context = _context(request, reporter)
    # Only a source archive has to be unpacked, for its settings.
    with ExitStack() as held, tempfile.TemporaryDirectory() as scratch:
        first, *others = _plan(request, pip_settings, Path(scratch), context, held, dry_run=True)
        rest = {it.name: {k: v for k, v in it.stages.items() if k != "before-all"} for it in others}
        return {first.name: first.stages, **rest}


def _context(request: WheelBuildRequest, reporter: Reporter) -> PythonContext:
    request.check()
    pins = load_pins(*filter(None, [request.pins]))
    return PythonContext(this_host(), pins, reporter, request.offline, request.require_pins)


def _plan(
    request: WheelBuildRequest,
    pip_settings: PipSettings,
    work: Path,
    context: PythonContext,
    held: ExitStack,
    dry_run: bool = False,
) -> list[VersionBuild]:
    interpreters = selection.named_interpreters(request.versions, request.roots, context.pins)
    host = context.host
    with context.reporter.task("Reading the project") as task:
        skip = left_out_of_copies(host.home, request.out)
        snapshot, table = take_source(
            request.source, work / "source", skip, host.environ, task, dry_run
        )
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
        if settings.plan.before_all:
            programs = Venv(work / "before-all/env", os.name == "nt").python.parent
            settings.plan = replace(settings.plan, more_path=[Path(programs)])
        prefix = f"Python {short_version(interpreter.version)}: " if interpreters[1:] else ""
        reporter = held.enter_context(closing(ThreadReporter(context.reporter, prefix)))
        own = replace(context, reporter=reporter)
        versions.append(VersionBuild(interpreter, settings, request, work, own, pip_settings))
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
    first, reporter = versions[0], context.reporter
    if failed := first.before_all():
        return [replace(failed, python=it.name) for it in versions]
    snapshot = first.settings.plan.snapshot
    shared = snapshot.shared_files()
    built = _build(versions, cores)
    if unbuilt := [it.name for it in versions if it.name not in built]:
        reporter.warn(
            f"no wheel is built for Python {', '.join(unbuilt)}, which cannot load the project's "
            "abi3 wheel. To build one, name the version with --python"
        )
    results = _test([it for it in versions if it.name in built], built, device, cores)
    changed = [
        path for path, now in snapshot.shared_files().items() if shared.get(path, now) != now
    ]
    if changed and len(versions) > 1:
        raise WoaError(
            "shared-file-changed",
            f"a build or a test wrote to its {changed[0]}, which is so large that all share it",
            "Delete that file if the build makes it. Or build for one --python at a time.",
        )
    return _deliver(versions, results, context)


def _build(versions: list[VersionBuild], cores: int) -> Built:
    """Build the wheels. A version takes that of the oldest version that it can install."""
    built: Built = {}
    # Whether a wheel serves later versions shows only when it is built.
    rounds = [[it] for it in versions] if _may_use_stable_abi(versions[0]) else [versions]
    for group in rounds:
        needed = [it for it in group if not _builder_for(it, built) and _is_wanted(it, built)]
        at_once = max(1, min(len(needed), cores))
        results = in_parallel([partial(it.build, cores // at_once) for it in needed], at_once)
        for version, result in zip(needed, results, strict=True):
            built[version.name] = version if isinstance(result, Path) else result
    return built | {it.name: builder for it in versions if (builder := _builder_for(it, built))}


def _may_use_stable_abi(version: VersionBuild) -> bool:
    files = filter(
        Path.is_file, (version.settings.plan.snapshot.package / name for name in _BUILD_FILES)
    )
    texts = [repr(version.settings.build).encode(), *map(Path.read_bytes, files)]
    return any(map(_STABLE_ABI.search, texts))


def _builders(built: Built) -> list[VersionBuild]:
    return [it for it in built.values() if isinstance(it, VersionBuild)]


def _builder_for(version: VersionBuild, built: Built) -> VersionBuild | None:
    return next((it for it in _builders(built) if version.installs(it.wheel)), None)


def _is_wanted(version: VersionBuild, built: Built) -> bool:
    """A stable-ABI project gets a free-threaded wheel only on request, as that ABI has none."""
    has_abi3 = any("-abi3-" in it.wheel.name for it in _builders(built))
    is_named = bool(version.request.versions or version.request.roots)
    return is_named or not (has_abi3 and is_free_threaded(version.name))


def _test(
    versions: list[VersionBuild], built: Built, device: Device | None, cores: int
) -> list[VersionResult]:
    def test(version: VersionBuild) -> VersionResult:
        if isinstance(builder := built[version.name], VersionResult):
            return builder
        version.builder = builder
        return version.test(device)

    return in_parallel([partial(test, version) for version in versions], cores)


def _deliver(
    versions: list[VersionBuild], results: list[VersionResult], context: PythonContext
) -> list[VersionResult]:
    """Hand over each wheel that no version found fault with."""
    rejected = {result.wheel for result in results if result.problem}
    changes: dict[str | None, dict[str, Any]] = {}
    for result in results:
        version = next(it for it in versions if it.name == result.python)
        if result.wheel in rejected:
            for wheel in version.earlier_wheels():
                context.reporter.warn(f"{wheel} is from an earlier run, and not from this one")
        elif result.wheel not in changes:
            changes[result.wheel] = version.builder.deliver()
    return [replace(result, **changes.get(result.wheel, {})) for result in results]
