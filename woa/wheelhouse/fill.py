"""Fills a folder from which `pip install --no-index` succeeds on the device."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from woa.errors import WoaError
from woa.store.pins import Pins
from woa.store.store import Store
from woa.system.host import Host
from woa.system.progress import SILENT, Reporter
from woa.wheelhouse.building import SourceBuilds
from woa.wheelhouse.context import Context, target_of
from woa.wheelhouse.damage import DamagedWheels, is_damaged
from woa.wheelhouse.default_python import DefaultPython
from woa.wheelhouse.files import best_wheel, local_files
from woa.wheelhouse.local_project import LocalProject
from woa.wheelhouse.model import Failure, Missing, Provided, WheelhouseRequest, WheelhouseResult
from woa.wheelhouse.providing import Outcome, Provider
from woa.wheelhouse.rebuilding import built_otherwise, lacks_patches, warn_of_unused_patches
from woa.wheelhouse.resolve import Resolver
from woa.wheelhouse.wanted import Wanted


def fill_wheelhouse(
    request: WheelhouseRequest, host: Host, store: Store, pins: Pins, reporter: Reporter = SILENT
) -> WheelhouseResult:
    """Fill the folder.

    A package that cannot be had is in the outcome. Bad input and conflicts are raised.
    """
    default = DefaultPython(request)
    try:
        wanted = Wanted.read(request, target_of(request))
    except WoaError as error:
        raise default.explain_refusal(error) from None
    context = Context.open(
        request, host, store, pins, reporter, wanted.pip_settings, wanted.addresses
    )
    outdated = {name for name in built_otherwise(context) if not wanted.from_source(name)}
    wanted.no_binary |= outdated
    builds, damaged = SourceBuilds(context), DamagedWheels(context)
    with tempfile.TemporaryDirectory(dir=context.home) as folder:
        scratch = Path(folder)
        projects = _take_projects(wanted.projects, builds, scratch, damaged)
        lines = [line for _, line in projects if line]
        resolver = Resolver(context, wanted, lines, scratch, damaged)
        own = {outcome.package: outcome for outcome, _ in projects if outcome}
        try:
            outcomes = _provide(resolver, Provider(builds, wanted, damaged, outdated), own)
        except WoaError as error:
            raise default.explain_conflict(error, resolver) from None
        outcomes = default.explain_failures(outcomes, resolver)
    result = WheelhouseResult()
    for outcome in outcomes:
        result.add(_with_way_out(outcome) if isinstance(outcome, Failure) else outcome)
    if not outcomes:
        reporter.warn(f"nothing is required for {context.target}")
    warn_of_unused_patches(context, result)
    return result


def _provide(resolver: Resolver, provider: Provider, own: dict[str, Outcome]) -> list[Outcome]:
    """Resolve and provide. `own` has what came of the user's projects, which are built already."""
    context, results = resolver.context, dict[tuple[str, str], Outcome]()
    while True:
        with context.reporter.task("Resolving"):
            packages, failures = resolver.resolve()
        packages = [package for package in packages if package.name not in own]
        if patched := {it.name for it in packages if lacks_patches(it, resolver)}:
            resolver.wanted.no_binary |= patched
            continue
        new = [package for package in packages if (package.name, package.version) not in results]
        damaged = len(provider.damaged.releases)
        fresh = provider.provide_all(new)
        results |= {(it.name, it.version): got for it, got in zip(new, fresh, strict=True)}
        # A wheel that was just built may require more on Windows than its source said here.
        built = any(isinstance(it, Provided) and it.was_built for it in fresh)
        # What a damaged wheel requires is known only once it has been replaced.
        mended = len(provider.damaged.releases) < damaged
        if context.request.no_deps or not (built or mended):
            break
    found = (replace(results[it.name, it.version], required_by=it.required_by) for it in packages)
    return [*own.values(), *failures, *found]


def _take_projects(
    projects: Sequence[LocalProject], builds: SourceBuilds, scratch: Path, damaged: DamagedWheels
) -> list[tuple[Outcome | None, str]]:
    taken: list[tuple[Outcome | None, str]] = []
    counter = builds.context.reporter if len(projects) > 1 else SILENT
    with counter.task("Your projects", len(projects)) as task:
        for project in projects:
            task.update(len(taken), detail=project.source.root.name)
            if project.build and not builds.context.request.check:
                damaged.set_aside(project.source.name, project.source.version)
            taken.append(_take_project(project, builds, scratch))
    return taken


def _take_project(
    project: LocalProject, builds: SourceBuilds, scratch: Path
) -> tuple[Outcome | None, str]:
    """Build it, if its wheel is wanted. The line that is returned stands for it in resolving."""
    context, source, outcome = builds.context, project.source, None
    if project.build:
        outcome = _held(project, context) if context.request.check else builds.build(source.root)
    if project.locked or (isinstance(outcome, Failure) and project.dependencies is None):
        return outcome, ""
    if isinstance(outcome, Provided):
        return outcome, f"{outcome.package}{project.extras} @ {outcome.path.as_uri()}"
    return outcome, project.stand_in(scratch, [Path(context.host.home.root), context.out])


def _held(project: LocalProject, context: Context) -> Outcome:
    """Its wheel in the folder, which a run without `check` would build again."""
    source, target = project.source, context.target
    held = local_files([context.out] if context.out.is_dir() else [], target)
    for (name, version), files in sorted(held.items(), reverse=True):
        wheel = best_wheel(files, target)
        is_its = name == source.name and source.version in ("", str(version))
        if wheel and is_its and not is_damaged(Path(wheel.location)):
            return Provided(name, str(version), context.out / wheel.name, "found", ())
    return Missing(source.name or source.root.name, source.version, "build", ())


def _with_way_out(failure: Failure) -> Failure:
    if not (failure.required_by and failure.version) or "hash" in failure.id:
        return failure
    way = f"Or do without it: woa wheel fix WHEEL -o DIR --drop {failure.package}"
    return replace(failure, fix=f"{failure.fix}\n{way}".lstrip())
