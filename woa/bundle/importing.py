"""Takes a bundle into WOA_HOME, where the stages then find what they would have fetched."""

from pathlib import Path, PurePath

from woa.bundle.archive import Index, unpack_verified
from woa.errors import WoaError
from woa.sources.mirror import merge_mirror
from woa.store.store import Store
from woa.system.files import locked, remove, replace
from woa.system.host import create_home
from woa.system.progress import Reporter

_PLAIN_FOLDERS = ("built", "msys2-packages", "repository-cache", "wheels")


def import_bundle(file: Path, home: PurePath, reporter: Reporter) -> Index:
    root = create_home(home)
    # Always the same, so that the next import clears what a killed one left.
    staging = root / ".import"
    with locked(root / "locks/import.lock", "a bundle", reporter):
        remove(staging)
        try:
            index = unpack_verified(file, staging, reporter)
            _move_in(index, staging, root, reporter)
        finally:
            remove(staging)
    return index


def _move_in(index: Index, staging: Path, home: Path, reporter: Reporter) -> None:
    others = [name for name in index.files if name not in index.tools]
    if strays := [name for name in others if name.split("/")[0] not in (*_PLAIN_FOLDERS, "git")]:
        raise WoaError(
            "damaged-bundle",
            f"the bundle holds {strays[0]}, which has no place in one",
            "Nothing was imported. Make a new bundle.",
        )
    store = Store(home, reporter=reporter)
    for member, pin in index.tools.items():
        store.adopt(pin, staging / member)
    for mirror in staging.glob("git/*"):
        merge_mirror(mirror, home / "git" / mirror.name, reporter)
    for name in others:
        if not name.startswith("git/"):
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            replace(staging / name, home / name)
