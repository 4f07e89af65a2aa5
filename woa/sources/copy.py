"""Source trees that are copies of a folder."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from woa.advice import about_path
from woa.errors import WoaError
from woa.formats.stored import read_stored
from woa.sources.inventory import RUNS, Inventory, signature
from woa.sources.own_tree import OwnTree
from woa.system.files import extended_length, remove
from woa.system.home import Home
from woa.system.links import is_link
from woa.system.partials import is_partial

_ORIGIN = "copy"
_FORMER_RECORD = ".woa-copy.json"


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
    files = _files_to_copy(Path(os.path.realpath(extended_length(folder))), home)
    return {name: signature(path) or "" for name, path in files}


def adopt_former_copy(tree: OwnTree) -> None:
    """Take the inventory that the first release kept inside the tree, without modes."""
    hashes = read_stored(tree.folder / _FORMER_RECORD).get("files")
    if hashes is None:
        return
    if tree.files is None:
        runs = {name for name in hashes if (signature(tree.folder / name) or "").endswith(RUNS)}
        tree.adopt({n: hash + (RUNS if n in runs else "") for n, hash in hashes.items()}, _ORIGIN)
    remove(tree.folder / _FORMER_RECORD)


def _files_to_copy(root: Path, home: Home) -> Iterator[tuple[str, Path]]:
    """Each file's name and real path, without what woa, Python and Bazel have put there."""
    own = Path(os.path.realpath(extended_length(Path(home.root))))
    waiting: list[tuple[str, Path, tuple[Path, ...]]] = [("", root, ())]
    while waiting:
        prefix, folder, above = waiting.pop()
        names = set(os.listdir(folder))
        for name in sorted(names):
            path = folder / name
            if _is_made(name, names) or (not prefix and name[:6] == "bazel-" and is_link(path)):
                continue
            if is_link(path):
                path = Path(os.path.realpath(path))
            if path.is_file():
                yield prefix + name, path
            elif path.is_dir() and path != own and path not in (*above, folder):
                waiting.append((f"{prefix}{name}/", path, (*above, folder)))


def _is_made(name: str, neighbours: set[str]) -> bool:
    """Whether an entry is a cache, a partial file, or a wheel or manifest that woa delivered."""
    stem = name.removesuffix(".whl").removesuffix(".manifest.json")
    delivered = stem != name and {f"{stem}.whl", f"{stem}.manifest.json"} <= neighbours
    return delivered or name == "__pycache__" or is_partial(name)
