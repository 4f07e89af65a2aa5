"""Working trees that woa makes: from a commit, or by copying a folder. Users' edits stay."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from woa.errors import CommandError, WoaError
from woa.formats.stored import read_stored, write_stored
from woa.sources.git import Git
from woa.sources.mirror import Mirror
from woa.system.files import extended_length, remove, sha256_of, staged, walk, write_file
from woa.system.progress import Task

_CHECKED_OUT = "refs/woa/checked-out"
_COPY_RECORD = ".woa-copy.json"


def check_out(
    mirror: Mirror, commit: str, tree: Path, before_change: Callable[[], None], task: Task
) -> None:
    """Make `tree` a checkout of `commit`. `before_change` is called unless it is one already."""
    git = replace(mirror.git, folder=tree)
    if not tree.exists():
        before_change()
        with staged(tree) as new:
            fresh = replace(git, folder=new)
            fresh.init()
            _move_to(fresh, mirror, commit, task)
        return
    if not (tree / ".git").exists():
        raise WoaError(
            "in-the-way", f"{tree} is in the way of a checkout", "Move it away, or run 'woa clean'."
        )
    previous = git.answer("rev-parse", _CHECKED_OUT)
    if previous == commit:
        return
    on_branch = git.answer("symbolic-ref", "-q", "HEAD")
    if git("rev-parse", "HEAD") not in (previous, commit) and not on_branch:
        raise WoaError(
            "edits-in-the-way",
            f"{tree} has commits of yours that are on no branch",
            "Keep them with 'git switch -c NAME' there, then run this again.",
        )
    before_change()
    try:
        _move_to(git, mirror, commit, task)
    except CommandError as error:
        error.message = f"cannot move {tree} to {commit}"
        error.fix = "Commit or stash your edits there, then run this again."
        raise


def copy_folder(origin: Path, tree: Path, before_change: Callable[[], None]) -> None:
    """Bring over the files that changed in `origin` since the last copy."""
    wanted = folder_hashes(origin)
    if not tree.exists():
        before_change()
        with staged(tree) as new:
            _copy(origin, new, wanted, list(wanted))
        return
    copied = _copied(tree)
    changed = [name for name in {*wanted, *copied} if wanted.get(name) != copied.get(name)]
    if not changed:
        return
    before_change()
    edited = [n for n in changed if _hash_of(tree / n) not in (copied.get(n), wanted.get(n))]
    if edited:
        raise WoaError(
            "edits-in-the-way",
            f"{origin} has newer versions of files that you edited in {tree}: "
            + ", ".join(sorted(edited)),
            "Move that folder away, and build it with --source to keep your edits.",
        )
    _copy(origin, tree, wanted, changed)


def folder_hashes(folder: Path) -> dict[str, str]:
    if not folder.is_dir():
        raise WoaError(
            "not-a-folder", f"{folder} is not a folder", "Correct the source's copy key."
        )
    folder = Path(extended_length(folder))
    files = (path for path in walk(folder) if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix(): sha256_of(path) for path in files}


def has_edits(tree: Path, git_program: Callable[[], Path]) -> bool:
    """Whether an unpatched tree holds anything that woa could not make again."""
    if not (tree / ".git").exists():
        return {**_copied(tree), _COPY_RECORD: _hash_of(tree / _COPY_RECORD)} != folder_hashes(tree)
    git = Git(git_program(), tree)
    # Bazel's links lead to folders, and are nobody's work.
    changes = git("status", "--porcelain", "--", ".").splitlines()
    commits = git("rev-list", "--all", "HEAD", "--not", "--glob=refs/woa")
    return bool(commits or [line for line in changes if not line.startswith("?? bazel-")])


def exclude_from_status(tree: Path, name: str) -> None:
    """Keep a path that woa made out of `git status`, without touching a tracked file."""
    folder = tree / ".git"
    if folder.is_file():  # a worktree or a submodule
        folder = tree / folder.read_text("utf-8").removeprefix("gitdir:").strip()
        if (common := folder / "commondir").is_file():
            folder /= common.read_text("utf-8").strip()
    if not folder.is_dir():
        return
    file = folder / "info" / "exclude"
    pattern = "/" + "".join("\\" + char if char in "*?[\\ " else char for char in name)
    old = file.read_bytes() if file.is_file() else b""
    if pattern.encode() not in old.splitlines():
        write_file(file, b"\n".join([*old.splitlines(), pattern.encode(), b""]))


def _move_to(git: Git, mirror: Mirror, commit: str, task: Task) -> None:
    ref = f"refs/woa/commits/{commit}"
    git.fetch(mirror.git.folder, f"{commit}:{ref}", 1, task)
    git.checkout(commit, task)
    git("update-ref", _CHECKED_OUT, commit)


def _copy(origin: Path, tree: Path, hashes: dict[str, str], names: list[str]) -> None:
    for name in names:
        if name in hashes:
            executable = bool((origin / name).stat().st_mode & 0o100)
            write_file(tree / name, (origin / name).read_bytes(), executable=executable)
        else:
            remove(tree / name)
    write_stored(tree / _COPY_RECORD, {"files": hashes})


def _copied(tree: Path) -> dict[str, str]:
    return dict(read_stored(tree / _COPY_RECORD).get("files", {}))


def _hash_of(path: Path) -> str | None:
    return sha256_of(path) if path.is_file() else None
