"""Turns a download into a tool's folder, whatever folders its archive wraps it in."""

import os
import re
from pathlib import Path

from woa.formats.programs import is_whole_program
from woa.store.members import BadArchive, check_links
from woa.store.pins import Pin, load_pins
from woa.store.unpack import kind_of, unpack
from woa.system.files import link_or_copy, walk
from woa.system.progress import Task

_ARCHIVES = (".zip", ".nupkg", ".whl", ".7z", ".tar", ".tgz", ".gz", ".xz", ".zst", ".bz2")


def lay_out(pin: Pin, download: Path, staging: Path, task: Task) -> tuple[Path, str]:
    """Fill the new folder `staging`. Return the tool's root in it, and one of its files."""
    marker = pin.marker or _usual_marker(pin)
    if not _is_packed(pin, download, marker):
        name = pin.marker or (marker if marker and "/" not in marker else pin.file_name)
        (staging / name).parent.mkdir(parents=True)
        link_or_copy(download, staging / name)
        (staging / name).chmod(0o755)
        return staging, name
    unpack(download, staging, task)
    root = _holder(staging, marker) if marker else None
    if root is None:
        if pin.marker:
            raise BadArchive(f"it has no {pin.marker}")
        root, marker = _only_folder(staging), None
    check_links(root)
    marker_file = root / marker if marker else next(walk(root), root)
    return root, marker_file.relative_to(root).as_posix()


def check_kind(pin: Pin, download: Path) -> None:
    """Catch what came in place of the file: a proxy's web page, an error's text, or a stump."""
    with download.open("rb") as file:
        start = file.read(256).lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if not start:
        raise BadArchive("it is empty")
    if start.startswith((b"<!doctype html", b"<html")):
        raise BadArchive("it is a web page")
    if pin.unpack is not False and download.suffix.lower() in _ARCHIVES and not kind_of(download):
        raise BadArchive(f"it is not a {download.suffix} archive")
    # A version at the end of a name is no extension.
    is_named_as_program = not re.fullmatch(r"\.(?!exe)[a-z][a-z0-9]*", download.suffix.lower())
    if (
        is_named_as_program
        and kind_of(download) in (None, "exe")
        and not is_whole_program(download)
    ):
        raise BadArchive("it is not a whole program")


def _is_packed(pin: Pin, download: Path, marker: str | None) -> bool:
    if pin.unpack is not None:
        return pin.unpack
    kind, name = kind_of(download), download.name.lower()
    if kind == "exe":
        # A program on its own has no folders, so one whose marker lies in a folder is an installer.
        return "/" in (marker or "") or name.endswith((".7z.exe", ".sfx.exe"))
    return kind is not None or name.endswith(_ARCHIVES)


def _usual_marker(pin: Pin) -> str | None:
    """What woa's own pins of this name look for, so that a user's pin gets the same layout."""
    marker = next((own.marker for own in load_pins() if own.name == pin.name), None)
    windows = pin.platform.startswith("windows") or pin.file_name.lower().endswith(".exe")
    return marker and marker.removesuffix(".exe") + (".exe" if windows else "")


def _holder(staging: Path, marker: str) -> Path | None:
    """The folder nearest the top that has the marker. A Python has more python.exe below."""
    level = [staging]
    while level:
        for folder in level:
            if (folder / marker).is_file():
                return folder
        level = sorted(
            Path(entry.path)
            for folder in level
            for entry in os.scandir(folder)
            if entry.is_dir(follow_symlinks=False)
        )
    return None


def _only_folder(staging: Path) -> Path:
    top = list(staging.iterdir())
    wrapped = len(top) == 1 and top[0].is_dir() and not top[0].is_symlink()
    return top[0] if wrapped and top[0].name.lower() not in ("bin", "usr") else staging
