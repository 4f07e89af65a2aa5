"""Takes a bundle into WOA_HOME, where the stages then find what they would have fetched."""

from pathlib import Path

from woa.bundle.archive import Index, unpack_verified
from woa.errors import WoaError
from woa.sources.mirror import merge_mirror
from woa.store.sevenzip import require_py7zr
from woa.store.store import Store
from woa.system.files import locked, remove, replace
from woa.system.home import Home
from woa.system.progress import Reporter


def import_bundle(file: Path, home: Home, reporter: Reporter) -> Index:
    require_py7zr()
    # Always the same, so that the next import clears what a killed one left.
    staging = Path(home.bundle_import)
    with locked(home.lock_file("import"), "a bundle", reporter):
        remove(staging)
        try:
            index = unpack_verified(file, staging, reporter)
            _move_in(index, staging, home, reporter)
        finally:
            remove(staging)
    return index


def _move_in(index: Index, staging: Path, home: Home, reporter: Reporter) -> None:
    """Apart from its tools, a bundle is laid out as a home is."""
    plain = (home.built, home.msys2_packages, home.repository_cache, home.wheels)
    places = {name: Path(home.root, name) for name in index.files if name not in index.tools}
    for name, place in places.items():
        if not any(map(place.is_relative_to, (*plain, home.mirrors))):
            raise WoaError(
                "damaged-bundle",
                f"the bundle holds {name}, which has no place in one",
                "Nothing was imported. Make a new bundle.",
            )
    store = Store(home, reporter=reporter)
    for member, pin in index.tools.items():
        store.adopt(pin, staging / member)
    for mirror in Path(Home(staging).mirrors).glob("*"):
        merge_mirror(mirror, Path(home.mirrors, mirror.name), reporter)
    for name, place in places.items():
        if not place.is_relative_to(home.mirrors):
            place.parent.mkdir(parents=True, exist_ok=True)
            replace(staging / name, place)
