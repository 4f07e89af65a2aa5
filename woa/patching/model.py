"""What a patch says, and what a file holds."""

import hashlib
from dataclasses import dataclass, replace

REGULAR, EXECUTABLE, LINK = 0o100644, 0o100755, 0o120000


class FileConflict(Exception):
    """A change that does not fit its file. The text says why, and follows the file's name."""


@dataclass(frozen=True)
class Blob:
    """A file as git sees it. A link's data is its target."""

    data: bytes
    mode: int = REGULAR


@dataclass(frozen=True)
class Hunk:
    """One run of changed lines.

    Each line is a sign (space, + or -), then the text with whatever line end it has.
    """

    old_start: int
    new_start: int
    lines: tuple[bytes, ...]

    @property
    def before(self) -> list[bytes]:
        return [line[1:] for line in self.lines if line[:1] != b"+"]

    @property
    def after(self) -> list[bytes]:
        return [line[1:] for line in self.lines if line[:1] != b"-"]

    def inverse(self) -> "Hunk":
        signs = {b"+": b"-", b"-": b"+", b" ": b" "}
        lines = tuple(signs[line[:1]] + line[1:] for line in self.lines)
        return Hunk(self.new_start, self.old_start, lines)


@dataclass(frozen=True)
class Change:
    """What happens to one file. `old` is None for a new file, and `new` for a deleted one."""

    old: str | None
    new: str | None
    hunks: tuple[Hunk, ...] = ()
    # The blocks of a binary change: the one that makes `new`, then the one that undoes it.
    binary: tuple[bytes, ...] = ()
    old_mode: int | None = None
    new_mode: int | None = None
    old_id: str = ""
    new_id: str = ""
    copies: bool = False
    removes_copy: bool = False
    # Without git's header, which always says so if a file is new.
    plain: bool = False
    # The patch was saved with CRLF throughout, so its lines no longer tell how the file's end.
    lost_line_ends: bool = False
    # The patch was saved with other line ends or in another encoding than it was made in.
    resaved: bool = False

    @property
    def names(self) -> list[str]:
        """The files that this writes or deletes."""
        names = (None if self.copies else self.old, None if self.removes_copy else self.new)
        return list(dict.fromkeys(name for name in names if name))

    def inverse(self) -> "Change":
        return replace(
            self,
            old=self.new,
            new=self.old,
            hunks=tuple(hunk.inverse() for hunk in self.hunks),
            binary=self.binary[::-1],
            old_mode=self.new_mode,
            new_mode=self.old_mode,
            old_id=self.new_id,
            new_id=self.old_id,
            copies=self.removes_copy,
            removes_copy=self.copies,
        )


# The changes of one commit happen at once: each reads the tree as it was before any of them.
Commit = list[Change]


def inverse(commits: list[Commit]) -> list[Commit]:
    return [[change.inverse() for change in commit] for commit in reversed(commits)]


def has_id(data: bytes, blob_id: str) -> bool:
    """Whether git's id for `data` starts with `blob_id`."""
    digest = hashlib.sha1(b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return bool(blob_id) and digest.hexdigest().startswith(blob_id)
