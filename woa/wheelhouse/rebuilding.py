"""Which packages must be built for the user's patches and settings, though they have a wheel."""

from pathlib import Path

from packaging.utils import canonicalize_name

from woa.wheelhouse.context import Context
from woa.wheelhouse.files import ResolvedPackage, local_files
from woa.wheelhouse.model import WheelhouseResult
from woa.wheelhouse.provenance import options_digest, provenance_of
from woa.wheelhouse.quirks import Settings, package_folders, quirks_of
from woa.wheelhouse.resolve import Resolver
from woa.wheelhouse.tagging import is_cross_built
from woa.wheelhouse.written import is_woas


def built_otherwise(context: Context) -> set[str]:
    """The packages in the folder that woa built with other patches, settings or libraries."""
    stale = set()
    held = local_files([context.out] if context.out.is_dir() else [], context.target)
    for (name, version), files in held.items():
        if digest := options_digest(context, name, str(version)):
            records = (provenance_of(context, Path(file.location)) for file in files)
            if any(made and made.options != digest for made in records):
                stale.add(name)
    return stale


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


def _was_fetched(wheel: Path, context: Context) -> bool:
    if not is_woas(context.host.home, wheel):
        return False
    return not (provenance_of(context, wheel) or is_cross_built(wheel))


def warn_of_unused_patches(context: Context, result: WheelhouseResult) -> None:
    patched = package_folders(context.request.build.patches)
    for wheel in result.wheels:
        if wheel.package in patched and not (wheel.was_built or provenance_of(context, wheel.path)):
            context.reporter.warn(
                f"{wheel.path.name} was taken as it is, without {patched[wheel.package]}. "
                f"To build it, give --no-binary {wheel.package}."
            )
