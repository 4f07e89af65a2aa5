"""Gives back the line ends that a patch lost when it was saved with CRLF throughout."""

from contextlib import suppress
from dataclasses import replace

from woa.patching.model import Change, Commit, FileConflict, has_id
from woa.patching.tree import Tree


def restore_line_ends(commits: list[Commit], tree: Tree) -> list[Commit]:
    lost = [change for commit in commits for change in commit if change.lost_line_ends]
    crlf: dict[str | None, bool] = {}
    for change in lost:
        for verdict in (_by_id(change), _by_tree(change, tree)):
            if verdict is not None:
                crlf.setdefault(change.new or change.old, verdict)
    # A new file of which nothing is known follows the others.
    usual = bool(crlf) and all(crlf.values())

    def restored(change: Change) -> Change:
        wanted = change.lost_line_ends and crlf.get(change.new or change.old, usual)
        return _with_crlf(change) if wanted else change

    return [[restored(change) for change in commit] for commit in commits]


def _by_id(change: Change) -> bool | None:
    """The line ends that give a new or deleted file the id that the patch records."""
    if change.hunks and not (change.old and change.new):
        for crlf, reading in enumerate((change, _with_crlf(change))):
            data = b"".join(line[1:] for line in reading.hunks[0].lines)
            if has_id(data, change.old_id if change.old else change.new_id):
                return bool(crlf)
    return None


def _by_tree(change: Change, tree: Tree) -> bool | None:
    for name in filter(None, (change.old, change.new)):
        with suppress(FileConflict):
            content = tree.read(name)
            if change.hunks and content and b"\n" in content.data:
                return content.data.count(b"\n") == content.data.count(b"\r\n")
    return None


def _with_crlf(change: Change) -> Change:
    hunks = (
        replace(hunk, lines=tuple(line.replace(b"\n", b"\r\n") for line in hunk.lines))
        for hunk in change.hunks
    )
    return replace(change, hunks=tuple(hunks))
