"""Moves staged files into a tree, all or none.

Old files wait in a work folder beside a journal, from which a failed or killed run is undone.
"""

import hashlib
import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from woa.errors import WoaError
from woa.patching.model import EXECUTABLE, LINK, Blob, FileConflict
from woa.patching.names import WORK_FOLDER, objection
from woa.patching.tree import Tree, folders_of, load
from woa.system.advice import about_os_error
from woa.system.files import remove, replace, write_file
from woa.system.links import is_link

_FORMAT = 1
_JOURNAL = "journal.json"


@dataclass(frozen=True)
class _Journal:
    """The Nth name in `leaving` waits as `old-N`; the Nth in `arriving` comes from `new-N`."""

    leaving: list[str]
    new_folders: list[str]
    # With the digest of each, so that undoing never deletes a later edit.
    arriving: dict[str, str]
    format: int = _FORMAT


def move_into_place(tree: Tree) -> None:
    if not tree.edits:
        return
    work = tree.root / WORK_FOLDER
    try:
        with _holding(work, left_over=False):
            try:
                _move(tree, work, _stage(tree, work))
            except BaseException:
                _undo(work)
                raise
    except OSError as error:
        raise WoaError(
            "cannot-write",
            f"cannot write to {tree.root}, so it was left as it was: {error}",
            about_os_error(error),
        ) from error


def recover(root: Path, *, check: bool) -> None:
    """Undo what a killed run left half done."""
    work = root / WORK_FOLDER
    if not os.path.lexists(work):
        return
    if is_link(work) or not work.is_dir():
        raise WoaError(
            "in-the-way",
            f"{work} is in the way of woa's work folder",
            f"Rename or delete {work.name}: woa did not make it.",
        )
    if not check:
        with _holding(work, left_over=True):
            _undo(work)
    elif (work / _JOURNAL).exists():
        raise WoaError(
            "half-patched",
            f"{root} is half patched by a run that has not finished",
            "Run this without --check, which first undoes that run.",
        )


@contextmanager
def _holding(work: Path, *, left_over: bool) -> Iterator[None]:
    """Lock the work folder, and delete it afterwards unless it is needed to undo something."""
    from filelock import FileLock, Timeout

    try:
        work.mkdir(exist_ok=left_over)
        lock = FileLock(work / "lock")
        lock.acquire(timeout=0)
    except (FileExistsError, Timeout) as error:
        raise WoaError(
            "busy", f"another woa is patching {work.parent}", "Run this again when it has ended."
        ) from error
    try:
        yield
    finally:
        lock.release()
        if not (work / _JOURNAL).exists():
            # The tree is whole by now. What a virus scanner still holds goes with the next run.
            with suppress(OSError):
                remove(work)


def _stage(tree: Tree, work: Path) -> _Journal:
    def is_folder(name: str) -> bool:
        return tree.reaches(f"{name}/")

    arriving = {name: content for name, content in tree.edits.items() if content}
    for number, (name, content) in enumerate(arriving.items()):
        old = tree.original(name)
        _create(work / f"new-{number}", content, tree.root / name if old else None)
    journal = _Journal(
        # A folder that gives way to a file goes last, once it is empty.
        leaving=[*filter(tree.original, tree.edits), *filter(is_folder, arriving)],
        new_folders=sorted(folder for folder in tree.edited_folders() if not is_folder(folder)),
        arriving={name: _digest(content) for name, content in arriving.items()},
    )
    write_file(work / _JOURNAL, json.dumps(asdict(journal)))
    return journal


def _create(path: Path, content: Blob, predecessor: Path | None) -> None:
    if content.mode == LINK:
        path.symlink_to(os.fsdecode(content.data))
        return
    runs = content.mode == EXECUTABLE
    path.touch(0o777 if runs else 0o666)
    path.write_bytes(content.data)
    if predecessor and not is_link(predecessor):
        mode = stat.S_IMODE(predecessor.stat().st_mode)
        if runs != bool(mode & stat.S_IXUSR):
            mode = mode | stat.S_IXUSR | (mode & 0o044) >> 2 if runs else mode & ~0o111
        path.chmod(mode)


def _move(tree: Tree, work: Path, journal: _Journal) -> None:
    for number, name in enumerate(journal.leaving):
        _rename(tree.root / name, work / f"old-{number}", name)
        if load(work / f"old-{number}") != tree.original(name):
            raise WoaError(
                "changed-meanwhile",
                f"{name} changed while it was being patched",
                "Close the program that writes to it, and run this again.",
            )
    for name in journal.new_folders:
        (tree.root / name).mkdir(exist_ok=True)
    for number, name in enumerate(journal.arriving):
        _rename(work / f"new-{number}", tree.root / name, name)
    for name in journal.leaving:
        with suppress(OSError):
            for folder in reversed(folders_of(name)):
                if tree.reaches(f"{folder}/"):
                    (tree.root / folder).rmdir()
    (work / _JOURNAL).unlink()


def _rename(source: Path, target: Path, name: str) -> None:
    if os.path.lexists(target):
        raise WoaError(
            "in-the-way",
            f"cannot make {name}: there is a file of that name, perhaps in other letter case",
            "Move that file away, or take one of the two out of the patch.",
        )
    try:
        replace(source, target)
    except WoaError as error:
        message = f"cannot replace {name}: another program has it open, or access is denied"
        raise WoaError("half-patched", message, error.fix) from error
    except OSError as error:
        raise OSError(f"{name}: {error.strerror}") from error


def _undo(work: Path) -> None:
    """Undo a move. Safe to repeat, from wherever it or the move was stopped."""
    if not (work / _JOURNAL).exists():
        return
    tree = Tree(work.parent)
    try:
        journal = _read_journal(work / _JOURNAL)
        for number, (name, digest) in enumerate(journal.arriving.items()):
            staged = work / f"new-{number}"
            if not os.path.lexists(staged) and _digest(tree.original(name)) == digest:
                _rename(tree.root / name, staged, name)
        for name in reversed(journal.new_folders):
            with suppress(OSError):
                if tree.reaches(f"{name}/"):
                    (tree.root / name).rmdir()
        for number, name in reversed(list(enumerate(journal.leaving))):
            if os.path.lexists(work / f"old-{number}"):
                if any(is_link(tree.root / folder) for folder in folders_of(name)):
                    raise OSError(f"{name} lies beyond a link")
                (tree.root / name).parent.mkdir(parents=True, exist_ok=True)
                _rename(work / f"old-{number}", tree.root / name, name)
        (work / _JOURNAL).unlink()
    except (OSError, ValueError, TypeError, FileConflict, WoaError) as error:
        raise WoaError(
            "half-patched",
            f"{tree.root} is half patched, and undoing that failed: {error}",
            "The same command goes on undoing it, once that cause is gone. The old files are in "
            f"{work}: old-N is the Nth name (from 0) under 'leaving' in {_JOURNAL}.",
        ) from error


def _read_journal(path: Path) -> _Journal:
    fields = json.loads(path.read_bytes())
    if not isinstance(fields, dict) or fields.get("format") != _FORMAT:
        raise ValueError("its journal is from a newer woa")
    journal = _Journal(**fields)
    if any(map(objection, [*journal.leaving, *journal.new_folders, *journal.arriving])):
        raise ValueError("its journal is damaged")
    return journal


def _digest(content: Blob | None) -> str:
    return hashlib.sha256(content.data).hexdigest() if content else ""
