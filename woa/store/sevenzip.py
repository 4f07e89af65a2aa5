"""7z archives and installers: py7zr where it can, and otherwise a 7z program."""

import os
import re
import sys
import zlib
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path
from shutil import copyfileobj

from woa.errors import WoaError
from woa.store.members import BadArchive, safe_parts
from woa.system.files import remove
from woa.system.pip import pip_install
from woa.system.process import Command, run, which

SIGNATURE = b"7z\xbc\xaf\x27\x1c"
INSTALL_ADVICE = (
    "Install 7-Zip (on Windows: winget install 7zip.7zip; on Debian: p7zip-full), "
    "then run this again."
)
_LARGEST_STUB = 4 << 20


def require_py7zr() -> None:
    """Stop work that a 7z program cannot do in py7zr's place."""
    if not find_spec("py7zr"):
        raise WoaError(
            "py7zr-missing",
            "this needs the package py7zr, which comes with woa only on Python 3.11 to 3.14",
            "Install woa on one of those. Or add py7zr to this Python, which may take a compiler:\n"
            + str(Command(pip_install([sys.executable], "py7zr"))),
        )


def unpack(archive: Path, folder: Path) -> None:
    start = _start_of_archive(archive)
    if start is None:
        unpack_with_program(archive, folder, "this kind of file", installer=True)
        return
    if not find_spec("py7zr"):
        unpack_with_program(archive, folder, "7z files where Python has no py7zr")
        return
    import py7zr

    cut = folder.with_name(f"{folder.name}.7z")
    try:
        if start:
            with archive.open("rb") as source, cut.open("wb") as target:
                source.seek(start)
                copyfileobj(source, target)
        # Given a file and not a path, py7zr starts no threads, whose errors it can lose.
        with (cut if start else archive).open("rb") as file, py7zr.SevenZipFile(file) as source7:
            _check_members((member.filename, member.is_symlink) for member in source7.files)
            source7.extractall(folder)
    except py7zr.PasswordRequired as error:
        raise BadArchive("it needs a password") from error
    except py7zr.UnsupportedCompressionMethodError:
        unpack_with_program(archive, folder, "its compression method")
    except (BadArchive, OSError):
        raise
    except Exception as error:
        # Damage surfaces as whatever py7zr's parser or one of its decoders trips over.
        if not find_program(os.environ):
            raise BadArchive(f"it is damaged or leads outside its folder: {error}") from error
        unpack_with_program(archive, folder, "it")
    finally:
        remove(cut)


def unpack_with_program(
    archive: Path, folder: Path, obstacle: str, *, installer: bool = False
) -> None:
    program = find_program(os.environ, installer=installer)
    if program is None:
        raise WoaError(
            "tool-missing",
            f"cannot unpack {archive.name}: only a 7z program reads {obstacle}",
            INSTALL_ADVICE,
        )
    remove(folder)
    folder.mkdir()
    listing = _call(program, "l", archive, "-slt").partition("\n----------\n")[2]
    _check_members(
        (
            found[1],
            bool(re.search(r"^(Attributes = .*\bl[rwx-]{9}|Symbolic Link = .)", block, re.M)),
        )
        for block in listing.split("\n\n")
        if (found := re.search(r"^Path = (.*)", block, re.M))
    )
    _call(program, "x", archive, "-y", f"-o{folder}")


def _call(program: Path, verb: str, archive: Path, *options: str) -> str:
    # A password that is given, and wrong, keeps 7z from asking for one.
    words = [verb, "-sccUTF-8", "-pnone", "-spd", *options, "--"]
    result = run(Command([program, *words, archive.absolute()]), capture=True, check=False)
    if result.returncode != 0:
        said = " ".join((result.output or result.text).split())[-300:]
        raise BadArchive(f"{program.name} fails on it: {said}")
    return result.text


def _check_members(members: Iterable[tuple[str, bool]]) -> None:
    """Refuse a member at or below a link. Others write these, so that comes first."""
    paths = [(name, tuple(map(str.casefold, safe_parts(name))), link) for name, link in members]
    links = {parts: index for index, (_, parts, link) in enumerate(paths) if link}
    for index, (name, parts, _) in enumerate(paths):
        if any(links.get(parts[: end + 1], index) != index for end in range(len(parts))):
            raise BadArchive(f"its member {name!r} would be written through a link")


def _start_of_archive(archive: Path) -> int | None:
    """The offset of the 7z data.

    A self-extractor's program holds the signature too, but not with a header's checksum.
    """
    with archive.open("rb") as file:
        data = file.read(_LARGEST_STUB)
    if data.startswith(SIGNATURE):
        return 0
    for found in re.finditer(re.escape(SIGNATURE), data):
        header = data[found.start() : found.start() + 32]
        if zlib.crc32(header[12:]) == int.from_bytes(header[8:12], "little"):
            return found.start()
    return None


def find_program(environ: Mapping[str, str], *, installer: bool = False) -> Path | None:
    """A 7z program. The stand-alone 7za does not count for an installer, which it cannot read."""
    names = ["7z", "7zz"] if installer else ["7z", "7zz", "7za"]
    # 7-Zip's installer does not put it on PATH.
    folders = filter(None, map(environ.get, ("PROGRAMW6432", "PROGRAMFILES")))
    path = [environ.get("PATH", ""), *(os.path.join(folder, "7-Zip") for folder in folders)]
    found = (which(name, {"PATH": os.pathsep.join(path)}) for name in names)
    return next(filter(None, found), None)
