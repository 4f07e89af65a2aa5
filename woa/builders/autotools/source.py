"""Shows a project's tree to configure, which cannot take a source folder with a space in its path.

A tree that has its `configure` is reached through a link. One that has only `configure.ac` is
copied, so that autoreconf writes nothing into it.
"""

import shutil
from pathlib import Path

from woa.engine.watch import SourceWatch, real_path
from woa.errors import UsageError
from woa.sources.tree import files_to_copy
from woa.system.files import copy_file
from woa.system.links import link_directory


def show_source(place: Path, watch: SourceWatch) -> None:
    """Make `place` stand for the main source. A copy that is there already gets the edits."""
    tree = watch.trees[0]
    if (tree / "configure").is_file():
        link_directory(place, tree)
    elif (tree / "configure.ac").is_file() or (tree / "configure.in").is_file():
        delivered = set(map(real_path, watch.delivered()))
        for name, path in files_to_copy(tree, [watch.home.root]).items():
            if real_path(path) in delivered:
                continue
            if not (place / name).exists():
                # With their times, by which make knows the generated files for current.
                (place / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(path, place / name)
            elif real_path(path) in watch.changes.edited:
                copy_file(path, place / name)
    else:
        raise UsageError(
            "not-a-project",
            f"{tree} has neither configure nor configure.ac",
            "Point the recipe's source at the folder that has one, or replace [autotools] with "
            "[cmake], [meson] or [build].",
        )
