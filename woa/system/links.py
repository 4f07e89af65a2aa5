"""Links to folders: junctions on Windows, which need no privilege, and symlinks elsewhere."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

from woa.errors import WoaError
from woa.system.advice import about_path


def is_link(path: os.PathLike[str]) -> bool:
    """Whether a path is a symlink or a junction, which Python 3.11's `is_symlink` misses."""
    try:
        status = os.lstat(path)
    except OSError:
        return False
    if sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return True
    return stat.S_ISLNK(status.st_mode)


def leads_to(link: Path, target: Path) -> bool:
    try:
        return is_link(link) and link.samefile(target)
    except OSError:
        return False


def link_leads_into(link: Path, folder: Path) -> bool:
    """Whether a path is a link to a place in a folder, which need not exist any more."""
    if not is_link(link):
        return False
    target = link.parent / os.readlink(link).removeprefix("\\\\?\\")
    return any(target.is_relative_to(form) for form in (folder, os.path.realpath(folder)))


def link_directory(link: Path, target: Path) -> None:
    """Make `link` lead to `target`, and check that it does: making one can fail in silence."""
    if leads_to(link, target):
        return
    if not target.is_dir():
        raise WoaError(
            "not-a-folder",
            f"cannot link to {target}: it is not a folder",
            about_path(target, "folder"),
        )
    if is_link(link):
        remove_link(link)
    elif link.exists():
        raise WoaError(
            "in-the-way",
            f"{link} is in the way of a link to {target}",
            "Move it away and run this again.",
        )
    link.parent.mkdir(parents=True, exist_ok=True)
    reason = "the system reported no error"
    try:
        _create(link, target.absolute())
    except OSError as error:
        reason = error.strerror or str(error)
    if not leads_to(link, target):
        with suppress(OSError):
            link.rmdir()
        raise WoaError(
            "no-junctions",
            f"{link} could not be made to lead to {target}: {reason}",
            "Use a local NTFS drive. FAT, exFAT, network shares and Wine have no junctions.",
        )


def remove_link(link: Path) -> None:
    try:
        link.unlink()
    except OSError:
        link.rmdir()


def _create(link: Path, target: Path) -> None:
    if sys.platform == "win32":
        import _winapi

        _winapi.CreateJunction(str(target), str(link))
    else:
        os.symlink(target, link, target_is_directory=True)
