"""Which packages must be had again, or be built, though there is a wheel of them."""

from collections.abc import Sequence
from pathlib import Path

from packaging.utils import canonicalize_name

from woa.engine.folders import same_content
from woa.python.build.cross.tagging import is_cross_built
from woa.python.build.delivery import is_woas
from woa.python.build.quirks import Settings, package_folders, quirks_of
from woa.python.model import WheelhouseResult
from woa.python.resolve.files import File, ResolvedPackage, best_wheel, local_files
from woa.python.resolve.hashes import digests_of
from woa.python.resolve.resolver import Resolver
from woa.python.wheel_context import WheelContext
from woa.python.wheelhouse.provenance import options_digest, provenance_of


def outdated_wheels(context: WheelContext) -> set[Path]:
    """woa's wheels in the folder that were made from other settings or files than today's."""
    links = [
        *context.request.find_links,
        *filter(Path.is_dir, context.uv.settings.local_paths("find-links")),
    ]
    others = [folder for folder in links if folder.resolve() != context.out.resolve()]
    offered, outdated = local_files(others, context.target), set()
    held = local_files([context.out] if context.out.is_dir() else [], context.target)
    for (name, version), files in held.items():
        for wheel in (Path(file.location) for file in files if file.is_wheel):
            sources = offered.get((name, version), [])
            if wheel.is_file() and not _is_current(wheel, name, str(version), sources, context):
                outdated.add(wheel)
    return {wheel for wheel in outdated if is_woas(context.host.home, wheel)}


def _is_current(
    wheel: Path, name: str, version: str, offered: Sequence[File], context: WheelContext
) -> bool:
    if best := best_wheel(offered, context.target):
        return best.name == wheel.name and same_content(Path(best.location), wheel)
    if not (made := provenance_of(context, wheel)):
        return True
    if offered and digests_of(Path(offered[0].location)) != made.source:
        return False
    return made.options == options_digest(context, name, version)


def lacks_patches(package: ResolvedPackage, resolver: Resolver) -> bool:
    """Whether a published wheel would be taken though the user has patches or settings for it.

    A wheel that the user names or offers may have them already.
    """
    context, wanted, name = resolver.context, resolver.wanted, package.name
    settings = quirks_of(name, context.request.build.patches).for_version(package.version)
    if settings == Settings() or wanted.from_source(name):
        return False
    named = [it for it in (*wanted.requirements, *wanted.constraints) if it.url]
    if any(canonicalize_name(it.name) == name for it in named):
        return False
    wheels = [file.path for file in package.files if file.is_wheel]
    return bool(wheels) and all(path is None or _was_fetched(path, context) for path in wheels)


def _was_fetched(wheel: Path, context: WheelContext) -> bool:
    if not is_woas(context.host.home, wheel):
        return False
    return not (provenance_of(context, wheel) or is_cross_built(wheel))


def warn_of_unused_patches(context: WheelContext, result: WheelhouseResult) -> None:
    patched = package_folders(context.request.build.patches)
    for wheel in result.wheels:
        if wheel.package in patched and not (wheel.was_built or provenance_of(context, wheel.path)):
            context.reporter.warn(
                f"{wheel.path.name} was taken as it is, without {patched[wheel.package]}. "
                f"To build it, give --no-binary {wheel.package}."
            )
