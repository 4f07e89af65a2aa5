"""Builds a project's wheels, tests them, and hands over those that pass."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from woa.devices.device import Device
from woa.errors import UsageError, WoaError
from woa.formats.pe import machine_of
from woa.python.cache import scratch_folder
from woa.python.context import PythonContext
from woa.python.environment import check_device
from woa.python.interpreter import is_free_threaded
from woa.python.wheel_build import selection
from woa.python.wheel_build.cibuildwheel import Cibuildwheel
from woa.python.wheel_build.model import VersionResult, WheelBuildRequest, as_report
from woa.python.wheel_build.parallel import in_parallel
from woa.python.wheel_build.settings import VersionSettings
from woa.python.wheel_build.version import VersionBuild
from woa.reports.junit import write_junit
from woa.store.pins import load_pins
from woa.system.files import copy_file
from woa.system.host import this_host
from woa.system.progress import Reporter
from woa.wheelhouse.sdist import Sdist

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
        cores = request.jobs or context.host.cores
        built = _build(versions, cores, reporter)
        results = _test([it for it in versions if it.name in built], built, device, cores, reporter)
        results = _deliver(results, built, request.out, reporter)
    if request.junit:
        write_junit(request.junit, request.source.resolve().name, as_report(results), {})
    return results


def _plan(request: WheelBuildRequest, work: Path, context: PythonContext) -> list[VersionBuild]:
    interpreters = selection.named_interpreters(request.versions, request.roots, context.pins)
    with context.reporter.task("Reading the project") as task:
        skip = [Path(context.host.home.root), request.out]
        try:
            source = Sdist.obtain(request.source, work / "source", task, skip)
        except WoaError as error:
            raise UsageError(error.id, error.message, error.fix) from error
    table = Cibuildwheel.of(source.pyproject, str(request.source / "pyproject.toml"))
    selection.check_supported(interpreters, source)
    versions = []
    for interpreter in interpreters or selection.supported_interpreters(
        source, table, context.pins
    ):
        identifier = selection.identifier_of(interpreter)
        settings = VersionSettings(request, source, table, identifier, context.host.environ)
        versions.append(VersionBuild(interpreter, settings, request, source.root, work, context))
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


def _build(versions: list[VersionBuild], cores: int, reporter: Reporter) -> Built:
    """Each version's wheel, which is the oldest version's that it can install."""
    built: Built = {}
    # Whether a wheel serves later versions shows only when it is built.
    rounds = [[it] for it in versions] if _may_use_stable_abi(versions[0]) else [versions]
    for group in rounds:
        needed = [it for it in group if not _wheel_for(it, built) and _is_wanted(it, built)]
        at_once = max(1, min(len(needed), cores))
        work = {f"Python {it.name}": partial(it.build, cores // at_once) for it in needed}
        results = in_parallel(work, at_once, reporter)
        built |= {it.name: result for it, result in zip(needed, results, strict=True)}
    return built | {it.name: wheel for it in versions if (wheel := _wheel_for(it, built))}


def _may_use_stable_abi(version: VersionBuild) -> bool:
    files = filter(Path.is_file, (version.project / name for name in _BUILD_FILES))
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
    results: list[VersionResult], built: Built, out: Path, reporter: Reporter
) -> list[VersionResult]:
    """Copy each wheel that no version found fault with."""
    rejected = {result.wheel for result in results if result.problem}
    paths = {}
    for wheel in dict.fromkeys(it for it in built.values() if isinstance(it, Path)):
        target = out.absolute() / wheel.name
        if wheel.name not in rejected:
            copy_file(wheel, target)
            paths[wheel.name] = target
        elif target.exists():
            reporter.warn(f"{target} is from an earlier run")
    return [replace(result, path=paths.get(result.wheel or "")) for result in results]
