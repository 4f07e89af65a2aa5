"""From a patch file, however it was saved, to its commits."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from woa.errors import UsageError, WoaError
from woa.patching.model import Change, Commit
from woa.patching.parser import Parser
from woa.system.files import marked_encoding, read_bytes

LARGEST_PATCH = 64 << 20
REMAKE = "Make the patch again with 'git diff --binary --output=FILE', and do not edit it."
_CONSOLE_CODE_PAGES = ("cp437", "cp850", "cp852", "cp866", "cp1250", "cp1251", "cp1252")


def read_patch(path: Path) -> list[Commit]:
    data, recoded = _read(path)
    if b"\r" in data and b"\n" not in data:
        raise UsageError(f"{path} has CR alone for line ends", "Save it with LF line ends.")
    parser = Parser(data)
    try:
        changes = list(parser.changes())
    except ValueError as error:
        raise UsageError(f"{path}, line {parser.position + 1}: {error}", REMAKE) from error
    if not changes:
        raise UsageError(f"{path} holds no unified diff", REMAKE)
    if recoded:
        changes = [(mail, replace(change, resaved=True)) for mail, change in changes]
    commits = _commits(changes)
    _check_order(path, commits)
    return commits


def _read(path: Path) -> tuple[bytes, bool]:
    """The patch's bytes as diff wrote them, and whether they had to be recoded."""
    data = read_bytes(path, LARGEST_PATCH, "Split the patch.")
    encoding = marked_encoding(data)
    if encoding is None:
        return data, False
    try:
        # An editor that adds a BOM may leave other bytes alone.
        text = data.decode(encoding, "surrogateescape" if encoding == "utf-8-sig" else "strict")
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is damaged {encoding.upper()} text", REMAKE) from error
    if code_page := _garbled_by(text):
        raise UsageError(
            f"{path} has garbled non-ASCII text: PowerShell's '>' read git's UTF-8 as {code_page}",
            REMAKE,
        )
    return text.encode(errors="surrogateescape"), True


def _garbled_by(text: str) -> str | None:
    for code_page in () if text.isascii() else _CONSOLE_CODE_PAGES:
        with suppress(UnicodeError):
            text.encode(code_page).decode()
            return code_page
    return None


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
    """Here `git apply` fails, or gives another tree than the commits do. Neither would be safe."""
    written: set[str] = set()
    for commit in commits:
        for change in commit:
            if change.old in written and change.old != change.new:
                raise WoaError(
                    f"{path} changes {change.old}, and deletes, renames or copies it in a later "
                    "commit, which git apply gets wrong",
                    "Use one patch file for each commit, or one 'git diff' over all of them.",
                )
        written.update(change.new for change in commit if change.new)
