"""File operations that hold on Windows: read-only files and scanners' locks."""

import errno
import hashlib
import itertools
import os
import shutil
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path, PurePath

from woa.errors import WoaError
from woa.system.links import is_link, remove_link
from woa.system.partials import abandoned_partials, new_partial
from woa.system.progress import SILENT, Reporter

# The first failure may only mean a read-only target.
_PAUSES = (0, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2)
_EXTENDED_PREFIX = "\\\\?\\"
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_tidied: set[Path] = set()


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A path beside `target`. The file or folder made there becomes `target` if all goes well."""
    with scratch_in(target.parent) as partial:
        yield partial
        replace(partial, target)


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """An unused path in a folder. What is made there goes at the end, or after a kill, later."""
    folder.mkdir(parents=True, exist_ok=True)
    if folder not in _tidied:
        _tidied.add(folder)
        remove_abandoned(folder)
    with new_partial(folder) as partial:
        try:
            yield partial
        finally:
            remove(partial)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """An empty folder in `parent`, for long work. It is deleted at the end, or after a kill."""
    parent.mkdir(parents=True, exist_ok=True)
    remove_abandoned(parent)
    with new_partial(parent) as folder:
        folder.mkdir()
        try:
            # Windows renames no folder with an open file, which shows that this one is in use.
            with (folder / ".open").open("w") if os.name == "nt" else nullcontext():
                yield folder
        finally:
            with suppress(PermissionError):  # A virus scanner may still hold a file.
                remove(folder)


def remove_abandoned(folder: Path) -> None:
    """Delete what a killed woa left half written in a folder. It can be gigabytes."""
    for path in abandoned_partials(folder):
        with suppress(OSError), new_partial(folder) as doomed:
            os.rename(path, doomed)
            remove(doomed)


@contextmanager
def writing(target: Path) -> Iterator[Path]:
    """A new file that becomes the content of `target` if all goes well.

    As with any Unix tool, the content goes through a link, and into a pipe or a device.
    """
    try:
        if is_stream(target):
            import tempfile

            with scratch_in(Path(tempfile.gettempdir())) as partial:
                yield partial
                with partial.open("rb") as content, target.open("ab") as stream:
                    shutil.copyfileobj(content, stream)
        else:
            with staged(Path(os.path.realpath(target)) if is_link(target) else target) as partial:
                yield partial
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        # Python names the partial file, the file that it was copying from, or none.
        raise OSError(error.errno, error.strerror, str(target)) from error


def is_stream(path: Path) -> bool:
    """Whether a path is a pipe, a device, or a file that the shell has opened for woa."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
        return True
    return sys.platform != "win32" and str(path).startswith(_DESCRIPTORS)


def write_file(path: Path, content: str | bytes, *, executable: bool = False) -> None:
    """Write atomically. A file keeps its mode, and if it already holds `content`, its time."""
    data = content.encode() if isinstance(content, str) else content
    exists = not is_stream(path) and path.is_file()
    with suppress(OSError):
        if exists and path.read_bytes() == data and (not executable or os.access(path, os.X_OK)):
            return
    with writing(path) as partial:
        partial.write_bytes(data)
        if executable:
            partial.chmod(0o755)
        elif exists and os.name != "nt":
            with suppress(OSError):
                shutil.copymode(path, partial)


def copy_file(source: Path, target: Path, *, executable: bool = False) -> None:
    """Copy atomically."""
    with writing(target) as partial:
        shutil.copyfile(source, partial)
        if executable:
            partial.chmod(0o755)


def replace(source: Path, target: Path) -> None:
    """Rename over a target that may be read-only, or held for a moment by a virus scanner."""
    for pause in (*_PAUSES, None):
        try:
            os.replace(source, target)
        except PermissionError as error:
            if os.name != "nt":
                raise
            if pause is None:
                raise WoaError(
                    "busy",
                    f"cannot replace {target}: another program has it open",
                    "Close that program, or let the virus scan end, and run this again.",
                ) from error
            _make_writable(target)
            time.sleep(pause)
        else:
            return


def remove(path: Path) -> None:
    """Delete whatever is there, however deep or read-only. A link goes; its target stays."""
    waiting, folders = [Path(extended_length(path))], []
    while waiting:
        path = waiting.pop()
        if is_link(path):
            remove_link(path)
        elif path.is_dir():
            _make_writable(path)
            folders.append(path)
            waiting += path.iterdir()
        else:
            try:
                path.unlink(missing_ok=True)
            except PermissionError:
                _make_writable(path)
                path.unlink()
    for folder in reversed(folders):
        folder.rmdir()


def discard(path: Path) -> None:
    """Rename and then delete, so that a kill leaves no part of a folder under its name."""
    if os.path.lexists(path):
        with scratch_in(path.parent) as doomed:
            if os.path.lexists(path):  # It may have been abandoned, and so just deleted.
                replace(path, doomed)


def unused_name(start: Path, first: int = 0) -> Path:
    """The first path that is free among `start` with a number after it. 0 is not written."""
    names = (Path(f"{start}{number or ''}") for number in itertools.count(first))
    return next(name for name in names if not os.path.lexists(name))


def walk(folder: Path) -> Iterator[Path]:
    """Every file and link below a folder, in order, without following links or junctions."""
    waiting = _children(folder)
    while waiting:
        path = waiting.pop()
        entry = Path(extended_length(path))
        if is_link(entry) or not entry.is_dir():
            yield path
        else:
            waiting += _children(path)


def _children(folder: Path) -> list[Path]:
    return sorted((folder / name for name in os.listdir(extended_length(folder))), reverse=True)


def extended_length(path: str | Path) -> str:
    """The form of a path that may pass 260 characters on Windows, whatever its settings."""
    if os.name != "nt":
        return str(path)
    full = os.path.abspath(path)
    if full.startswith(_EXTENDED_PREFIX):
        return full
    return _EXTENDED_PREFIX + ("UNC" + full[1:] if full.startswith("\\\\") else full)


def disk_usage(path: Path) -> int:
    path = Path(extended_length(path))
    if is_link(path) or not path.exists():
        return 0
    return sum(file.lstat().st_size for file in (walk(path) if path.is_dir() else [path]))


@contextmanager
def locked(path: Path, what: str, reporter: Reporter = SILENT) -> Iterator[None]:
    """Hold the lock file at `path`, and say so if another woa makes us wait for it."""
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        reporter.note(f"Waiting for another woa that is using {what}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _make_writable(path: Path) -> None:
    with suppress(OSError):
        path.chmod(path.stat().st_mode | (stat.S_IRWXU if path.is_dir() else stat.S_IWRITE))


def fingerprint(path: PurePath) -> list[int] | None:
    """A file's size and time, [] for a folder, and None for what is not there."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return [] if Path(path).is_dir() else [status.st_size, status.st_mtime_ns]


def link_or_copy(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


def short_id(path: PurePath) -> str:
    return hashlib.sha256(os.fsencode(os.path.normcase(path))).hexdigest()[:6]
