"""Brings an output folder up to date. woa's earlier files go; other people's and recipes' stay.

The record of a folder lies outside the workspace, so that it outlasts `woa clean`, and outside the
folder, which is to be shipped.
"""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from woa.builders import folders
from woa.errors import UsageError, WoaError
from woa.formats.pe import exports_of, imports_of
from woa.formats.stored import read_stored, write_stored
from woa.recipes.prefixes import PREFIX
from woa.recipes.workspace import Workspace, short_id
from woa.system.files import locked, remove, replace, sha256_of
from woa.system.progress import Reporter

# For each file's name, the hashes of what woa may have written there.
Written = dict[str, list[str]]
# The recipe that each DLL comes from, by its name in lower case, if that is a used recipe.
Origins = Mapping[str, str]
# GNU's index of manuals, which every project with a manual writes anew.
_ANYBODYS = "share/info/dir"
_BINARIES = (".exe", ".dll", ".pyd")


def deliver(
    contents: Mapping[Path, folders.Files],
    workspace: Workspace,
    reporter: Reporter,
    origins: Origins | None = None,
) -> None:
    """Put the files into each folder, which other recipes may share. A conflict changes nothing."""
    with ExitStack() as locks:
        deliveries = []
        for out, files in contents.items():
            lock = workspace.host.home.lock_file(f"out-{short_id(Path(os.path.realpath(out)))}")
            locks.enter_context(locked(lock, str(out), reporter))
            deliveries.append(_Delivery(out, files, workspace, origins or {}))
        for delivery in deliveries:
            delivery.check()
        for delivery in deliveries:
            delivery.carry_out(reporter)
    remove(_former_destdir(workspace))


class _Delivery:
    """One recipe's files on their way into one folder."""

    def __init__(
        self, out: Path, files: folders.Files, workspace: Workspace, origins: Origins
    ) -> None:
        self._out, self._real = out, Path(os.path.realpath(out))
        self._files, self._recipe = files, workspace.reference
        self._record = Path(workspace.host.home.root, "delivered", f"{short_id(self._real)}.json")
        stored = read_stored(self._record)
        stored = stored if stored.get("folder") == str(self._real) else {}
        self._others: dict[str, Written] = stored.get("recipes", {})
        self._origins = {**stored.get("origins", {}), self._recipe: origins}
        self._before = self._others.pop(self._recipe, None) or _of_first_release(workspace)
        self._wanted = {name: [sha256_of(path)] for name, path in files.items()}
        # The folder may have been moved here, with its project.
        self._elsewhere = [] if stored else list(self._records_of_other_folders())
        self._ours = _joined([self._before, self._wanted, *_ever_written(self._record.parent)])

    def check(self) -> None:
        """Refuse to replace a file that another recipe, or another program in the folder, needs."""
        names = {name.lower(): name for name in self._files if name != _ANYBODYS}
        for recipe, written in [*self._others.items(), *self._elsewhere]:
            if recipe == self._recipe or (os.path.isabs(recipe) and not os.path.exists(recipe)):
                continue
            for theirs, hashes in written.items():
                name = names.get(theirs.lower())
                there = _hash(self._out / theirs) if name else None
                if name and there in hashes and there not in self._wanted[name]:
                    self._require_update(name, theirs, recipe)
        for name in self._files:
            there = _hash(self._out / name) if name.lower().endswith(".dll") else None
            if there and there not in self._ours[name] and (user := self._importer(name)):
                raise _conflict(self._out / name, f"woa did not write it, and {user} needs it")

    def carry_out(self, reporter: Reporter) -> None:
        out, before = self._out, self._before
        if not (before or self._files):
            return
        others = _joined(self._others.values())
        known = _joined([before, others])
        # A file that is there already stays the user's. With `-o .` it may be the very source.
        now = {
            name: hashes
            for name, hashes in self._wanted.items()
            if (there := _hash(out / name)) not in hashes or there in known.get(name, ())
        }
        self._save(_joined([before, now]))  # If woa is killed, each file is one or the other.
        for name in before.keys() - self._files.keys() - others.keys():
            if _hash(out / name) in known[name]:
                folders.remove_with_parents(out / name, out)
        for name, path in self._files.items():
            _make_room(out / name, out, self._ours[name], reporter)
            folders.update(path, out / name)
        for written in self._others.values():
            written.update({name: now[name] for name in written.keys() & now.keys()})
        self._save(now)

    def _require_update(self, name: str, theirs: str, recipe: str) -> None:
        """Only a new build of the same library may replace a file, and only if it loses nothing."""
        key, path = Path(name).name.lower(), self._out / theirs
        origins = {self._origins.get(each, {}).get(key, each) for each in (recipe, self._recipe)}
        if len(origins) > 1 or name != theirs:
            raise _conflict(path, f"it belongs to {recipe}")
        if lost := _exports(path) - _exports(self._files[name]):
            raise _conflict(path, f"{recipe} uses it too, and the new one lacks {min(lost)}")

    def _importer(self, dll: str) -> Path | None:
        """A binary beside this DLL that imports it, and that this delivery does not replace."""
        target = self._out / dll
        for path in sorted(target.parent.iterdir()):
            name = path.relative_to(self._out).as_posix()
            stays = name not in self._files and name not in self._before
            if stays and name.lower().endswith(_BINARIES):
                with suppress(UsageError, OSError):
                    if target.name.lower() in map(str.lower, imports_of(path)):
                        return path
        return None

    def _records_of_other_folders(self) -> Iterator[tuple[str, Written]]:
        """What each recipe wrote there. One that has come along goes by its new path."""
        for file in self._record.parent.glob("*.json"):
            stored = read_stored(file)
            for recipe, written in stored.get("recipes", {}).items():
                moved = recipe
                with suppress(ValueError):  # It lay on another drive.
                    moved = os.path.normpath(self._real / os.path.relpath(recipe, stored["folder"]))
                yield (
                    (moved if os.path.isabs(recipe) and os.path.isfile(moved) else recipe),
                    written,
                )

    def _save(self, own: Written) -> None:
        recipes = self._others | {self._recipe: own}
        fields = {"folder": self._real, "recipes": recipes, "origins": self._origins}
        write_stored(self._record, fields)


def _conflict(path: Path, reason: str) -> WoaError:
    return WoaError(
        "output-conflict",
        f"this build has a different {path.name} for {path.parent}, but {reason}. "
        "Nothing there was changed",
        f"Give this build a folder of its own with -o. If nothing needs {path} now, delete it.",
    )


def _exports(binary: Path) -> set[str]:
    with suppress(UsageError):
        return {export.name for export in exports_of(binary)}
    return set()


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
