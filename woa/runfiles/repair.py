"""Rebuilds the runfiles zip that Bazel's zipper left empty or unfinished."""

import glob
import shutil
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import filterfalse
from pathlib import Path

from woa.errors import UsageError, WoaError
from woa.formats.zip.parallel import check_members
from woa.formats.zip.reader import DamagedZip, ZipReader
from woa.formats.zip.writer import new_zip
from woa.runfiles.pack import estimate_packed_size, pack
from woa.runfiles.params import InputFile, ParamsEntry, as_text, locate, read_params
from woa.system.advice import about_path
from woa.system.files import remove_abandoned
from woa.system.progress import SILENT, Reporter

# A member's two headers, with their Zip64 fields and without the name.
_HEADERS = 124
_Filter = Callable[[ParamsEntry], bool]


@dataclass(frozen=True)
class Repair:
    """The result of checking a zip.

    `problem` says what was wrong, such as "it is empty". `dropped` names the zips left out.
    """

    path: Path
    repaired: bool
    problem: str = ""
    dropped: list[str] = field(default_factory=list)


def repair_zip(
    zip_path: Path,
    root: Path | None = None,
    reporter: Reporter = SILENT,
    *,
    drop_nested: bool = False,
) -> Repair:
    """Rebuild the zip from its params file unless it is sound.

    `root` is the execution root. With `drop_nested`, the zip does without the zips in it.
    """
    if root and not root.is_dir():
        raise UsageError(
            "not-a-folder",
            f"{root} is not a folder",
            "Give --root what this prints:\nbazel info execution_root",
        )
    target = zip_path.resolve()
    params = _find_params(zip_path) or _find_params(target)
    if target.is_dir() or not (params or target.exists()):
        raise UsageError(
            "no-such-file",
            f"cannot read {zip_path}: there is no such file",
            about_path(zip_path, "file"),
        )
    root = root or _find_root(target) or _find_root(zip_path.absolute())

    def is_dropped(entry: ParamsEntry) -> bool:
        return drop_nested and _is_nested_zip(entry, root)

    with reporter.task(f"Checking {zip_path.name}"):
        problem = _problem(target, params, root, is_dropped)
    if not problem:
        if not params:
            reporter.warn(f"{zip_path}-0.params is missing, so entries may be missing unnoticed")
        return Repair(zip_path, repaired=False)
    if not params:
        raise UsageError(
            "no-params",
            f"{zip_path} needs repair ({problem}), but {zip_path.name}-0.params is not beside it",
            "Delete the zip and build again, with --materialize_param_files and with no cache.",
        )
    if not root:
        raise UsageError(
            "no-execroot",
            f"{zip_path} needs repair ({problem}), but it does not lie under bazel-out",
            "Give --root what this prints:\nbazel info execution_root",
        )
    _rebuild(target, params, root.absolute(), is_dropped, reporter)
    dropped = [as_text(e.name) for e in read_params(params) if is_dropped(e)]
    return Repair(zip_path, True, problem, dropped)


def _find_params(zip_path: Path) -> Path | None:
    """The zip's params file.

    Bazel numbers a params file by its place in the command, which for the zipper is 0.
    """
    if (usual := zip_path.parent / f"{zip_path.name}-0.params").is_file():
        return usual
    others = list(zip_path.parent.glob(f"{glob.escape(zip_path.name)}-[1-9].params"))
    return others[0] if len(others) == 1 else None


def _find_root(zip_path: Path) -> Path | None:
    roots = [folder.parent for folder in zip_path.parents if folder.name == "bazel-out"]
    likely = [root for root in roots if root.parent.name == "execroot"]
    return next(iter(likely + roots), None)


def _is_nested_zip(entry: ParamsEntry, root: Path | None) -> bool:
    # A folder's name in the archive ends in a slash.
    return entry.name.endswith(b".zip") and not (root and locate(entry, root).name.endswith(b"/"))


def _refuse_broken_zip(file: InputFile) -> None:
    """Refuse an input that the zipper has left empty too."""
    is_empty_zip = file.name.endswith(b".zip") and file.path and file.mode and not file.size
    if is_empty_zip and _find_params(Path(file.path).resolve()):
        raise WoaError(
            "nested-zip-empty",
            f"{file.path} goes into the zip, and Bazel has left it empty too",
            "Give it to 'woa zip repair' first. If nothing needs the zips inside, pass "
            "--drop-nested-zips, or set [package] drop-nested-zips in the recipe.",
        )


def _problem(path: Path, params: Path | None, root: Path | None, is_dropped: _Filter) -> str:
    if not path.exists():
        return "it is missing"
    try:
        with ZipReader(path) as archive:
            explained = _compare(archive, params, root, is_dropped) if params else 0
            archive.refuse_to_unpack_too_much(archive.unpacked_size - explained)
            check_members(archive)
    except DamagedZip as error:
        return error.reason
    return ""


def _compare(archive: ZipReader, params: Path, root: Path | None, is_dropped: _Filter) -> int:
    """Refuse an incomplete zip. Return how many of its bytes the inputs on disk account for."""
    sizes: dict[bytes, int] = {}
    for member in archive:
        sizes[member.raw_name] = max(member.size, sizes.get(member.raw_name, 0))
    written = archive.path.stat().st_mtime
    count = lacking = explained = 0
    for entry in read_params(params):
        size = sizes.get(entry.name, sizes.get(entry.name + b"/"))
        file = locate(entry, root) if root else InputFile(entry.name, "")
        if file.size == size:
            explained += file.size
        if not is_dropped(entry):
            count += 1
            # The zipper lists the entry at which it fails, as an empty one. An input that was
            # edited later is Bazel's business.
            short = file.size > (size or 0) and file.modified <= written
            lacking += size is None or short
    if lacking:
        raise archive.damaged(f"it is incomplete: it lacks {lacking:,} of {count:,} entries")
    return explained


def _rebuild(
    target: Path, params: Path, root: Path, is_dropped: _Filter, reporter: Reporter
) -> None:
    def kept() -> Iterator[ParamsEntry]:
        return filterfalse(is_dropped, read_params(params))

    def inputs() -> Iterator[InputFile]:
        return (locate(entry, root) for entry in kept())

    size = headers = 0
    missing: dict[str, None] = {}
    for entry in kept():
        file = locate(entry, root)
        _refuse_broken_zip(file)
        size += file.size
        headers += _HEADERS + 2 * len(file.name)
        if not file.mode:
            source = as_text(entry.source)
            spaced = f"'{source}' (spaces at its ends count as part of the path)"
            missing[source if source == source.strip() else spaced] = None
    if missing:
        inputs_word = "input" if len(missing) == 1 else "inputs"
        raise WoaError(
            "inputs-missing",
            f"{params.name} names {len(missing):,} missing {inputs_word}, "
            f"looked for under {root}:" + "".join(f"\n  {source}" for source in missing),
            "Run the build again, since any other Bazel command may remove its links. If the "
            "folder is wrong, pass --root with what 'bazel info execution_root' prints.",
        )
    remove_abandoned(target.parent)
    free = shutil.disk_usage(target.parent).free
    if free < size + headers and free < (needed := estimate_packed_size(inputs(), size) + headers):
        raise WoaError(
            "disk-space",
            f"not enough free space in {target.parent}: the zip needs about "
            f"{needed / 1e6:,.1f} MB, and {free / 1e6:,.1f} MB are free",
            "Free some space on that disk and run this again.",
        )
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    with reporter.task(f"Packing {target.name}", size, "bytes") as task, new_zip(target) as writer:
        pack(inputs(), writer, task)
    if mode is not None:
        target.chmod(mode)
