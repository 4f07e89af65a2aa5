"""Source trees that come from an archive."""

import os
from collections.abc import Callable
from pathlib import Path

from woa.errors import WoaError
from woa.sources.inventory import take_inventory
from woa.sources.own_tree import OwnTree
from woa.system.files import extended_length, replace, scratch_in
from woa.system.links import is_link
from woa.system.progress import Task


def unpack_source(
    archive: Path, sha256: str, tree: OwnTree, before_change: Callable[[], None], task: Task
) -> None:
    """Make `tree` the content of an archive, without the one folder that may wrap it."""
    from woa.store.members import BadArchive, check_links
    from woa.store.unpack import unpack

    incoming = tree.new_incoming()
    if tree.origin == sha256:
        return
    with scratch_in(Path(extended_length(tree.notes))) as folder:
        try:
            unpack(archive, folder, task)
            top = [folder / name for name in os.listdir(folder)]
            if len(top) == 1 and top[0].is_dir() and not is_link(top[0]):
                folder = top[0]
                check_links(folder)
        except BadArchive as problem:
            fix = "Give the source's archive key a whole zip, 7z or tar file, not a page about one."
            raise WoaError("bad-archive", f"cannot unpack {archive}: {problem}", fix) from problem
        replace(folder, incoming)
    tree.take_in(take_inventory(incoming), sha256, before_change)
