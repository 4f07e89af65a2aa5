"""The bundle's format: a 7z archive whose bundle.json lists every other member with its hash."""

import json
import shutil
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from woa.errors import UsageError, WoaError
from woa.formats.toml import build, check_schema
from woa.store import sevenzip
from woa.store.members import BadArchive
from woa.store.pins import Pin
from woa.system.advice import about_path
from woa.system.files import sha256_of, staged, walk
from woa.system.links import is_link
from woa.system.progress import Reporter
from woa.system.text import LARGEST_TEXT_FILE

SCHEMA = 1
INDEX = "bundle.json"
_SAMPLE_BYTES = 1 << 16
_COPY_AGAIN = "Nothing was imported. Copy the bundle again, or make a new one."


@dataclass(frozen=True)
class Index:
    """The contents of bundle.json.

    `tools` and `files` are by member. A tool is in downloads/; the rest lie as in WOA_HOME.
    """

    schema: int
    woa: str
    recipe: str
    host: str
    tools: dict[str, Pin] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    missing: tuple[str, ...] = ()


def write_bundle(file: Path, index: Index, members: Mapping[str, Path], reporter: Reporter) -> None:
    import py7zr

    text = json.dumps(asdict(index, dict_factory=_without_nones), indent=2)
    shrinks = {name: _shrinks(path) for name, path in members.items()}
    sizes = {name: path.stat().st_size for name, path in members.items()}
    _require_room(file.parent, sum(sizes.values()))
    # py7zr 1.1 records wrong sizes when it appends to an archive that has just one stream.
    streams = [name for name in members if sizes[name]]
    if streams and not any(shrinks[name] for name in streams):
        shrinks[min(streams, key=lambda name: sizes[name])] = True
    # py7zr has one method for each time it opens the file: the first compresses, the second stores.
    passes: list[tuple[Any, dict[str, int], bool]] = [
        ("w", {"id": py7zr.FILTER_LZMA2, "preset": 1}, True),
        ("a", {"id": py7zr.FILTER_COPY}, False),
    ]
    done = 0
    with staged(file) as partial, reporter.task("packing", sum(sizes.values()), "bytes") as task:
        for mode, method, compressed in passes:
            names = [name for name in members if shrinks[name] == compressed]
            if not (names or compressed):
                continue
            with py7zr.SevenZipFile(partial, mode, filters=[method], dereference=True) as archive:
                if compressed:
                    archive.writestr(text, INDEX)
                for name in names:
                    archive.write(members[name], name)
                    done += sizes[name]
                    task.update(done)


def unpack_verified(file: Path, folder: Path, reporter: Reporter) -> Index:
    """Unpack a bundle into `folder`, and check every member against its hash."""
    _require_room(folder.parent, 2 * _unpacked_size(file))
    try:
        with reporter.task("unpacking"):
            folder.mkdir()
            sevenzip.unpack(file, folder)
    except BadArchive as problem:
        raise WoaError("damaged-bundle", f"{file} is damaged: {problem}", _COPY_AGAIN) from problem
    index = _read_index(folder / INDEX, file)
    found = {path.relative_to(folder).as_posix(): path for path in walk(folder)}
    del found[INDEX]
    with reporter.task("verifying"):
        hashes = {name: not is_link(path) and sha256_of(path) for name, path in found.items()}
    wrong = {name for name in {*hashes, *index.files} if hashes.get(name) != index.files.get(name)}
    wrong |= {
        n
        for n, pin in index.tools.items()
        if n not in hashes or pin.sha256 not in (None, hashes[n])
    }
    if wrong:
        names = ", ".join(sorted(wrong)[:10])
        raise WoaError(
            "damaged-bundle", f"{file} is damaged: missing, added or changed: {names}", _COPY_AGAIN
        )
    return index


def _unpacked_size(file: Path) -> int:
    import py7zr

    fix = "Give the .7z file that 'woa bundle create' wrote. If this is it, copy it again."
    if not file.is_file():
        raise UsageError("no-such-file", f"there is no file {file}", about_path(file, "file"))
    try:
        with py7zr.SevenZipFile(file) as archive:
            sizes = {member.filename: member.uncompressed for member in archive.list()}
    except Exception as error:  # py7zr lets its parser's and decoders' own errors through
        raise UsageError(
            "not-a-bundle", f"{file} is not a 7z archive, or is cut short", fix
        ) from error
    if not 0 < sizes.get(INDEX, 0) <= LARGEST_TEXT_FILE * 4:
        raise UsageError("not-a-bundle", f"{file} is not a bundle: it has no usable {INDEX}", fix)
    return int(sum(sizes.values()))


def _read_index(path: Path, file: Path) -> Index:
    try:
        fields = dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise WoaError(
            "damaged-bundle", f"{file} is damaged: its {INDEX} is unreadable", _COPY_AGAIN
        ) from error
    check_schema(fields, SCHEMA, file)
    return build(Index, fields, file)


def _shrinks(path: Path) -> bool:
    """Whether a file compresses, by a sample. Bazel's cache gives its files no telling names."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _SAMPLE_BYTES) // 2)
        sample = file.read(_SAMPLE_BYTES)
    return len(sample) < 512 or len(zlib.compress(sample, 1)) < 0.9 * len(sample)


def _require_room(folder: Path, size: int) -> None:
    free = shutil.disk_usage(next(filter(Path.exists, (folder, *folder.parents)))).free
    if free < size:
        raise WoaError(
            "disk-space",
            f"this needs {size / 1e9:.1f} GB in {folder}, which has {free / 1e9:.1f} GB free",
            "Free some space, or use another disk.",
        )


def _without_nones(pairs: list[tuple[str, object]]) -> dict[str, object]:
    return {key: value for key, value in pairs if value is not None}
