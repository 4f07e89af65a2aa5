"""The text and the links that woa has added for a recipe, noted so that it can take them back."""

import os
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise, takewhile
from pathlib import Path

from woa.patching.model import Blob
from woa.patching.tree import load
from woa.sources.inventory import blob_signature, signature
from woa.sources.notes import Notes
from woa.system.files import remove_abandoned, staged
from woa.system.home import Home
from woa.system.links import is_link, remove_link

_RECORD = "edits.json"


@dataclass(frozen=True)
class MadeEdit:
    """Lines of a file, before and after, in Latin-1. `plan` names all edits meant for that file."""

    file: str
    before: str
    after: str
    plan: str
    keep_time: bool = False

    def undone(self, data: bytes) -> bytes:
        """A file's content without this edit. Lines that the user has changed since stay."""
        text = data.decode("latin-1")
        start = f"\n{text}".rfind(f"\n{self.after}")
        if start < 0:
            return data
        before, rest = self.before, text[start + len(self.after) :]
        if before and rest and not before.endswith("\n"):
            before += "\r\n" if self.after.endswith("\r\n") else "\n"
        return (text[:start] + before + rest).encode("latin-1")


class MadeEdits:
    """The edits and links of one tree. A path in the tree is kept relative, as trees move."""

    def __init__(self, home: Home, tree: Path) -> None:
        self._tree = tree
        self._notes = Notes(home, tree)
        stored = self._notes.read(_RECORD)
        self.edits = [MadeEdit(**entry) for entry in stored.get("edits", [])]
        # What each link holds, by its name.
        self.links: dict[str, str] = stored.get("links", {})

    def name_of(self, path: Path) -> str:
        return (
            path.relative_to(self._tree) if path.is_relative_to(self._tree) else path
        ).as_posix()

    def edit(self, file: Path, versions: Sequence[bytes], plan: str, keep_time: bool) -> None:
        """Take a file from its first version to its last, noting each step first."""
        for old, new in pairwise(versions):
            made = MadeEdit(self.name_of(file), *_changed_lines(old, new), plan, keep_time)
            if old != new and made not in self.edits:
                self.edits.append(made)
        self._save()
        _rewrite(file, versions[-1], keep_time)

    def note_link(self, link: Path) -> None:
        self.links[self.name_of(link)] = os.readlink(link)
        self._save()

    def is_own_link(self, name: str) -> bool:
        return is_link(self._tree / name) and os.readlink(self._tree / name) == self.links.get(name)

    def without_edits(self, name: str, data: bytes) -> bytes:
        for made in reversed(self.edits):
            if made.file == name:
                data = made.undone(data)
        return data

    def signature_without_edits(self, name: str) -> str | None:
        if any(made.file == name for made in self.edits) and (blob := load(self._tree / name)):
            return blob_signature(Blob(self.without_edits(name, blob.data), blob.mode))
        return signature(self._tree / name)

    def take_back(self, chosen: Callable[[str], bool]) -> None:
        """Undo the edits of the files, and delete the links, whose names are chosen."""
        for name, made in {made.file: made for made in self.edits if chosen(made.file)}.items():
            if (file := self._tree / name).is_file():
                remove_abandoned(file.resolve().parent)
                data = file.read_bytes()
                if (undone := self.without_edits(name, data)) != data:
                    _rewrite(file, undone, made.keep_time)
            self.edits = [other for other in self.edits if other.file != name]
            self._save()
        for name in list(filter(chosen, self.links)):
            if self.is_own_link(name):
                remove_link(self._tree / name)
            del self.links[name]
            self._save()

    def take_back_in_tree(self, links: bool) -> None:
        self.take_back(lambda name: not os.path.isabs(name) and (links or name not in self.links))

    def _save(self) -> None:
        self._notes.save(_RECORD, {"edits": list(map(asdict, self.edits)), "links": self.links})


def _changed_lines(old: bytes, new: bytes) -> tuple[str, str]:
    """The one run of whole lines in which two versions differ."""
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", data.decode("latin-1")) for data in (old, new))
    start = _count_alike(before, after)
    before, after = before[start:], after[start:]
    end = _count_alike(before[::-1], after[::-1])
    return "".join(before[: len(before) - end]), "".join(after[: len(after) - end])


def _count_alike(some: list[str], others: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, some, others)))


def _rewrite(file: Path, data: bytes, keep_time: bool) -> None:
    file = Path(os.path.realpath(file))
    before = file.stat()
    with staged(file) as partial:
        partial.write_bytes(data)
        if keep_time:
            os.utime(partial, ns=(before.st_atime_ns, before.st_mtime_ns))
        shutil.copymode(file, partial)
