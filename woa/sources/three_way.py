"""Has git fit an upstream commit to a tree, without writing to the tree or its repository."""

from dataclasses import replace
from pathlib import Path

from woa.errors import CommandError, WoaError
from woa.patching.apply import PatchConflict
from woa.sources.git import Git
from woa.sources.mirror import Mirror
from woa.system.files import scratch_in

_DIFF = ("diff-tree", "-r", "--no-renames")
_AS_PATCH = (*_DIFF, "-p", "--binary", "--full-index")


def fitted_patch(mirror: Mirror, commit: str, tree: Path) -> bytes:
    """The patch that merges `commit` into the files as they are now; empty if they have it."""
    parent = mirror.parent(commit)
    with scratch_in(mirror.git.folder.parent) as scratch:
        git = _borrowing(mirror, scratch, tree)
        touched = _names(git, parent, commit)
        git("read-tree", parent)
        git("update-index", "--add", "--remove", "--replace", "--", *touched)
        before = git("write-tree")
        pending = [name for name in _names(git, before, commit) if name in touched]
        piece = scratch / "piece.patch"
        conflicts = [name for name in pending if not _merges(git, parent, commit, name, piece)]
        if conflicts:
            raise _conflict(commit, tree, conflicts)
        after = git("write-tree")
        on_parent = before == git("rev-parse", f"{parent}:")
        if on_parent and after != git("rev-parse", f"{commit}:"):
            raise WoaError(
                "patch-failed",
                f"applying {commit} to its own parent did not give its tree",
                "Nothing was changed. Try another version of git.",
            )
        return git.raw(*_AS_PATCH, before, after)


def files_of_commit(mirror: Mirror, commit: str) -> list[str]:
    return _names(mirror.git, mirror.parent(commit), commit)


def _borrowing(mirror: Mirror, scratch: Path, tree: Path) -> Git:
    """A repository of our own, over the mirror's objects and the user's files."""
    replace(mirror.git, folder=scratch, repository=scratch).init()
    objects = (mirror.git.folder / "objects").as_posix()
    (scratch / "objects/info/alternates").write_bytes(f"{objects}\n".encode())
    (scratch / "info").mkdir(exist_ok=True)
    (scratch / "info/attributes").write_bytes(b"* -text -filter -ident\n")
    return replace(mirror.git, folder=tree, repository=scratch)


def _names(git: Git, old: str, new: str) -> list[str]:
    return list(filter(None, git(*_DIFF, "--name-only", "-z", old, new).split("\0")))


def _merges(git: Git, parent: str, commit: str, name: str, piece: Path) -> bool:
    # One file at a time, as git stops at the first that is missing.
    piece.write_bytes(git.raw(*_AS_PATCH, parent, commit, "--", name))
    try:
        git("apply", "--cached", "--3way", "--whitespace=nowarn", piece)
    except CommandError:
        return False
    return True


def _conflict(commit: str, tree: Path, names: list[str]) -> PatchConflict:
    fix = "Use a revision nearer to the patch's, or merge it by hand."
    if any((tree / name).is_file() and b"\r\n" in (tree / name).read_bytes() for name in names):
        fix = (
            "These files have CRLF line ends. Clone again with 'git clone -c core.autocrlf=false'."
        )
    reasons = dict.fromkeys(names, "conflicts")
    return PatchConflict(f"commit {commit[:12]}", reasons, fix)
