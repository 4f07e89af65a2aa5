"""Source trees that are copies of a folder."""

import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from woa.errors import WoaError
from woa.migrations import m002_copy_inventory as copy_inventory
from woa.sources.inventory import RUNS, Inventory, signature
from woa.sources.own_tree import OwnTree
from woa.sources.tree import files_to_copy, is_source
from woa.system.advice import about_path
from woa.system.files import extended_length
from woa.system.home import Home

_ORIGIN = "copy"


def copy_folder(home: Home, origin: Path, tree: OwnTree, before_change: Callable[[], None]) -> None:
    """Bring over the files that changed in `origin` since the last copy."""
    adopt_former_copy(tree)
    incoming = Path(extended_length(tree.new_incoming()))
    incoming.mkdir()
    wanted, now = folder_inventory(home, origin), time.time_ns()
    for name in filter(wanted.__contains__, tree.changes_for(wanted)):
        (incoming / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(extended_length(origin / name), incoming / name)
        if wanted[name].endswith(RUNS):
            (incoming / name).chmod(0o755)
        # All alike, so that make takes no generated file for older than its source.
        os.utime(incoming / name, ns=(now, now))
        wanted[name] = signature(incoming / name) or ""
    tree.take_in(wanted, _ORIGIN, before_change)


def folder_inventory(home: Home, folder: Path) -> Inventory:
    """What a copy of a folder would hold. Links are followed."""
    if not folder.is_dir():
        raise WoaError("not-a-folder", f"{folder} is not a folder", about_path(folder, "folder"))
    files = sorted(files_to_copy(folder, [home.root], _is_copied).items())
    return {name: signature(Path(os.path.realpath(path))) or "" for name, path in files}


def adopt_former_copy(tree: OwnTree) -> None:
    if (hashes := copy_inventory.read(tree.folder)) is None:
        return
    if tree.files is None:
        runs = {name for name in hashes if (signature(tree.folder / name) or "").endswith(RUNS)}
        tree.adopt({n: hash + (RUNS if n in runs else "") for n, hash in hashes.items()}, _ORIGIN)
    copy_inventory.delete(tree.folder)


def _is_copied(entry: os.DirEntry[str]) -> bool:
    """A copy keeps the repository, and leaves out a wheel and manifest that woa delivered."""
    stem = entry.path.removesuffix(".whl").removesuffix(".manifest.json")
    if stem != entry.path and all(os.path.exists(stem + it) for it in (".whl", ".manifest.json")):
        return False
    return entry.name == ".git" or is_source(entry)
