"""From a patch file, however it was saved, to its commits."""

import io
from dataclasses import replace
from pathlib import Path

from woa.errors import UsageError, WoaError
from woa.patching.model import Change, Commit
from woa.patching.parser import Parser
from woa.system.text import encode_text, open_text, read_bytes

LARGEST_PATCH = 64 << 20
REMAKE = "Make the patch again, and do not edit it:\ngit diff --binary --output=FILE"


def read_patch(path: Path) -> list[Commit]:
    data, recoded = _read(path)
    if b"\r" in data and b"\n" not in data:
        raise UsageError(
            "bad-patch", f"{path} has CR alone for line ends", "Save it with LF line ends."
        )
    parser = Parser(data)
    try:
        changes = list(parser.changes())
    except ValueError as error:
        raise UsageError(
            "bad-patch", f"{path}, line {parser.position + 1}: {error}", REMAKE
        ) from error
    if not changes:
        raise UsageError("bad-patch", f"{path} holds no unified diff", REMAKE)
    if recoded:
        changes = [(mail, replace(change, resaved=True)) for mail, change in changes]
    commits = _commits(changes)
    _check_order(path, commits)
    return commits


def _read(path: Path) -> tuple[bytes, bool]:
    """The patch's bytes as diff wrote them, and whether it was saved in another encoding."""
    saved = read_bytes(path, LARGEST_PATCH, "Split it into several patches, of fewer files each.")
    try:
        data = encode_text(open_text(io.BytesIO(saved), path, newline="").read())
    except UnicodeDecodeError as error:
        message = f"{path} is damaged {error.encoding.upper()} text"
        raise UsageError("bad-encoding", message, REMAKE) from error
    return data, data != saved


def _commits(changes: list[tuple[int, Change]]) -> list[Commit]:
    """A commit starts with each mail, and wherever a change builds on an earlier one."""
    commits: list[Commit] = []
    current = -1
    written: dict[str | None, Change] = {}
    removed: set[str | None] = set()
    for mail, change in changes:
        # One diff may copy a file that it also edits, or rename one that it also replaces.
        earlier = written.get(change.old)
        in_place = change.new in (None, change.old)
        builds_on = earlier and not change.copies and (in_place or earlier.old == earlier.new)
        twice = change.new in written or (change.old in removed and not change.copies)
        if mail != current or builds_on or twice:
            commits.append([])
            current, written, removed = mail, {}, set()
        commits[-1].append(change)
        if change.new:
            written[change.new] = change
        if change.old not in (None, change.new) and not change.copies:
            removed.add(change.old)
    return commits


def _check_order(path: Path, commits: list[Commit]) -> None:
    """Refuse a series on which `git apply` fails, or gives another tree than the commits do."""
    written: set[str] = set()
    for commit in commits:
        for change in commit:
            if change.old in written and change.old != change.new:
                raise WoaError(
                    "bad-patch",
                    f"{path} changes {change.old}, and deletes, renames or copies it in a later "
                    "commit, which git apply gets wrong",
                    "Use one patch file for each commit, or one 'git diff' over all of them.",
                )
        written.update(change.new for change in commit if change.new)
