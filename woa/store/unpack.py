"""Unpacks zip, nupkg, tar and 7z archives, told apart by their first bytes."""

import bz2
import errno
import gzip
import lzma
import os
import stat
import sys
import tarfile
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

from woa.store import sevenzip
from woa.store.members import BadArchive, Destination, check_links
from woa.system.progress import Task

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_SIGNATURES = {
    b"PK\3\4": "zip",
    b"PK\5\6": "zip",
    sevenzip.SIGNATURE: "7z",
    b"\x1f\x8b": "gz",
    b"\xfd7zXZ\0": "xz",
    b"\x28\xb5\x2f\xfd": "zst",
    b"\x50\x2a\x4d\x18": "zst",  # pzstd starts with a skippable frame
    b"BZh": "bz2",
    b"MZ": "exe",
}
_TAR_OPENERS: dict[str, Any] = {
    "tar": open,
    "gz": gzip.open,
    "xz": lzma.open,
    "zst": zstd.open,
    "bz2": bz2.open,
}
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    EOFError,
    ValueError,
    NotImplementedError,
)


def kind_of(path: Path) -> str | None:
    """A file's kind: zip, 7z, tar, a tar's compression, or exe, which may be an installer."""
    with path.open("rb") as file:
        start = file.read(512)
    if start[257:262] == b"ustar":
        return "tar"
    return next((kind for mark, kind in _SIGNATURES.items() if start.startswith(mark)), None)


def unpack(archive: Path, folder: Path, task: Task | None = None) -> None:
    """Fill the new `folder`, or raise BadArchive. Discard the folder after any error."""
    kind, task = kind_of(archive), task or Task()
    if kind is None:
        raise BadArchive("it is not a zip, tar or 7z archive")
    folder = Path(os.path.abspath(folder))
    folder.mkdir(parents=True)
    try:
        if kind == "zip":
            _unzip(archive, folder, task)
        elif kind in _TAR_OPENERS:
            _untar(archive, kind, folder, task)
        else:
            sevenzip.unpack(archive, folder)
    except _DAMAGE as error:
        raise BadArchive(f"it is damaged: {error}") from error
    except (FileExistsError, NotADirectoryError, IsADirectoryError) as error:
        name = Path(error.filename).name
        raise BadArchive(f"it has {name!r} both as a file and as a folder") from error
    except OSError as error:
        # gzip and bz2 report damage without an error number, and a zip's bad offset as EINVAL.
        if error.filename or error.errno not in (None, errno.EINVAL):
            raise
        raise BadArchive(f"it is damaged: {error}") from error
    check_links(folder)


def _unzip(archive: Path, folder: Path, task: Task) -> None:
    destination = Destination(folder)
    with zipfile.ZipFile(archive) as source:
        members, names = source.infolist(), source.namelist()
        if any(member.flag_bits & 1 for member in members):
            raise BadArchive("it needs a password")
        if any(member.compress_type not in _ZIP_METHODS for member in members):
            sevenzip.unpack_with_program(archive, folder, "its compression method")
            return
        # NuGet percent-encodes its members' names.
        nuget = "[Content_Types].xml" in names and any(name.endswith(".nuspec") for name in names)
        for done, member in enumerate(members):
            name = unquote(member.filename) if nuget else _name(member)
            mode = member.external_attr >> 16
            if name.endswith(("/", "\\")):
                destination.folder(name)
                continue
            with source.open(member) as content:
                if stat.S_ISLNK(mode):
                    destination.symlink(name, content.read(4096).decode())
                else:
                    destination.file(name, content, mode)
            task.update(done, len(members))
    destination.finish()


def _name(member: zipfile.ZipInfo) -> str:
    # Info-ZIP and macOS write UTF-8 without the flag that says so.
    if not member.flag_bits & 0x800:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


class _Header(tarfile.TarInfo):
    """A tar header that raises if it is damaged. tarfile would take that for the end."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.EOFHeaderError:  # type: ignore[attr-defined]
            raise
        except tarfile.HeaderError as error:
            raise BadArchive(f"it is damaged, or not a tar archive: {error}") from error


def _untar(archive: Path, kind: str, folder: Path, task: Task) -> None:
    destination = Destination(folder)
    with (
        _TAR_OPENERS[kind](archive, "rb") as stream,
        tarfile.open(fileobj=stream, mode="r:", encoding="utf-8", tarinfo=_Header) as source,
    ):
        for done, member in enumerate(source):
            if member.isdir():
                destination.folder(member.name)
            elif member.issym():
                destination.symlink(member.name, member.linkname)
            elif member.islnk():
                destination.hard_link(member.name, member.linkname)
            elif member.isfile() and (content := source.extractfile(member)):
                path = destination.file(member.name, content, member.mode)
                with suppress(OverflowError, OSError):
                    os.utime(path, (member.mtime, member.mtime))
            else:
                raise BadArchive(f"its member {member.name!r} is a device or a pipe")
            task.update(done)
        while stream.read(1 << 20):
            pass  # The checksum is at the stream's end.
    destination.finish()
