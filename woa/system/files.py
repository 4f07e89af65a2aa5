"""File operations that hold on Windows: read-only files and scanners' locks."""

import hashlib
import os
import secrets
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath

from woa.errors import WoaError
from woa.system.links import is_link, remove_link
from woa.system.progress import SILENT, Reporter

# The first failure may only mean a read-only target.
_PAUSES = (0, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2)
_EXTENDED_PREFIX = "\\\\?\\"


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A path beside `target`. The file or folder made there becomes `target` if all goes well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".woa-{secrets.token_hex(4)}.part")
    try:
        yield partial
        replace(partial, target)
    finally:
        remove(partial)


def write_file(path: Path, content: str | bytes, *, executable: bool = False) -> None:
    """Write atomically. A file that already holds `content` keeps its time."""
    data = content.encode() if isinstance(content, str) else content
    with suppress(OSError):
        if path.read_bytes() == data and (not executable or os.access(path, os.X_OK)):
            return
    with staged(path) as partial:
        partial.write_bytes(data)
        if executable:
            partial.chmod(0o755)


def copy_file(source: Path, target: Path, *, executable: bool = False) -> None:
    """Copy atomically."""
    with staged(target) as partial:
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
    _remove(Path(extended_length(path)))


def _remove(path: Path) -> None:
    if is_link(path):
        remove_link(path)
    elif path.is_dir():
        _make_writable(path)
        for child in list(path.iterdir()):
            _remove(child)
        path.rmdir()
    else:
        try:
            path.unlink(missing_ok=True)
        except PermissionError:
            _make_writable(path)
            path.unlink()


def walk(folder: Path) -> Iterator[Path]:
    """Every file and link below a folder, in order, without following links or junctions."""
    for entry in sorted(Path(extended_length(folder)).iterdir()):
        if is_link(entry) or not entry.is_dir():
            yield folder / entry.name
        else:
            yield from walk(folder / entry.name)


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
