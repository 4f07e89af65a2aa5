"""Brings the output folder up to date. woa's earlier files go, and the user's stay."""

import itertools
import os
from collections.abc import Iterable
from pathlib import Path

from woa.builders import folders
from woa.formats.stored import read_stored, write_stored
from woa.recipes.prefixes import PREFIX
from woa.recipes.workspace import Workspace, short_id
from woa.system.files import locked, remove, replace, sha256_of
from woa.system.progress import Reporter

# For each file's name, the hashes of what woa may have written there.
Written = dict[str, list[str]]


def deliver(files: folders.Files, out: Path, workspace: Workspace, reporter: Reporter) -> None:
    """Put the files into `out`, which other recipes may share.

    The record lies outside the workspace, so that it outlasts `woa clean`, and outside the folder,
    which is to be shipped.
    """
    home, real = workspace.host.home, Path(os.path.realpath(out))
    name = short_id(real)
    record = Path(home.root, "delivered", f"{name}.json")
    with locked(home.lock_file(f"out-{name}"), str(out), reporter):
        stored = read_stored(record)
        recipes: dict[str, Written] = stored["recipes"] if stored.get("folder") == str(real) else {}
        before = recipes.pop(workspace.reference, None) or _of_first_release(workspace)
        others = _joined(recipes.values())
        wanted = {name: [sha256_of(path)] for name, path in files.items()}
        # A file that is there already stays the user's. With `-o .` it may be the very source.
        known = _joined([before, others])
        now = {
            name: hashes
            for name, hashes in wanted.items()
            if (there := _hash(out / name)) not in hashes or there in known.get(name, ())
        }
        # The folder may have been moved here, with its project.
        ours = _joined([before, wanted, *_ever_written(record.parent)])

        def save(own: Written) -> None:
            write_stored(record, {"folder": real, "recipes": recipes | {workspace.reference: own}})

        save(_joined([before, now]))  # If woa is killed, each file is one or the other.
        for name in before.keys() - files.keys() - others.keys():
            if _hash(out / name) in known[name]:
                folders.remove_with_parents(out / name, out)
        for name, path in files.items():
            _make_room(out / name, out, ours[name], reporter)
            folders.update(path, out / name)
        save(now)
    remove(_former_destdir(workspace))


def _make_room(target: Path, out: Path, ours: list[str], reporter: Reporter) -> None:
    """Rename whatever is in the way that woa did not write, or that has been edited since."""
    parents = [path for path in target.parents if path.is_relative_to(out) and path != out]
    in_the_way = [path for path in parents if os.path.lexists(path) and not path.is_dir()]
    if os.path.lexists(target) and _hash(target) not in ours:
        in_the_way.append(target)
    for path in in_the_way:
        names = (Path(f"{path}.orig{number or ''}") for number in itertools.count())
        kept = next(name for name in names if not os.path.lexists(name))
        replace(path, kept)
        reporter.warn(f"{path} was not as woa left it, so it is kept as {kept.name}")


def _hash(path: Path) -> str | None:
    return sha256_of(path) if path.is_file() and not path.is_symlink() else None


def _joined(records: Iterable[Written]) -> Written:
    joined: Written = {}
    for record in records:
        for name, hashes in record.items():
            joined[name] = sorted({*joined.get(name, ()), *hashes})
    return joined


def _ever_written(records: Path) -> list[Written]:
    stored = [read_stored(file) for file in records.glob("*.json")]
    return [written for each in stored for written in each.get("recipes", {}).values()]


def _of_first_release(workspace: Workspace) -> Written:
    """That release kept no record, but left a copy of what it had delivered."""
    files = folders.files_in(_former_destdir(workspace) / PREFIX)
    return {name: [sha256_of(path)] for name, path in files.items() if path.is_file()}


def _former_destdir(workspace: Workspace) -> Path:
    return Path(workspace.root, "installed")
