"""What a command reads, as values for its job's key."""

import glob
import hashlib
import os
import re
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path, PurePath

from woa.errors import UsageError
from woa.formats.stored import read_stored, write_stored
from woa.sources.tree import contents_of, hashes_in, stamps_of, state_of
from woa.system.advice import about_path
from woa.system.files import fingerprint, sha256_of
from woa.system.home import Home
from woa.system.process import Command, which

_LARGEST_SCRIPT = 1 << 20


def declared_inputs(home: Home, tree: PurePath, patterns: Iterable[str], key: str) -> list[str]:
    """The state of the files, folders and globs that a recipe lists under `key`."""
    states = []
    for pattern in patterns:
        path = Path(tree, pattern)
        found = [path]
        if not path.exists():
            if path.is_relative_to(tree):
                pattern = str(path.relative_to(tree))
            names = glob.glob(pattern, root_dir=tree, recursive=True, include_hidden=True)
            found = [Path(tree, name) for name in sorted(names)]
        if not found:
            raise UsageError(
                "no-such-input",
                f"{key}: {pattern} matches nothing in {tree}",
                "Write it as a path or a pattern from that folder, such as src/**/*.c."
                if re.search(r"[*?[]", pattern)
                else about_path(path),
            )
        states.append(state_of(found, [home.root]))
    return states


def named_files(command: Command, outputs: Collection[PurePath] = ()) -> dict[str, object]:
    """The state of each file that a command names, such as its script, but for its outputs."""
    folder, words = Path(command.cwd or ""), command.words
    # Also inside `sh -c "..."` and --option=FILE, and as `python -m` takes it.
    names = {*words, *(part for word in words for part in re.split(r"[\s=;&|<>()'\"]+", word))}
    for flag, module in pairwise(words):
        if flag == "-m":
            stem = module.replace(".", "/")
            names |= {f"{stem}.py", f"{stem}/__main__.py"}
    paths = {folder / name for name in names}
    if words and (program := which(words[0], command.env)):
        paths.add(program)
    return {
        str(path): sha256_of(path) if path.stat().st_size <= _LARGEST_SCRIPT else fingerprint(path)
        for path in paths - set(outputs)
        if os.path.isfile(path) and os.access(path, os.R_OK)
    }


def content_of(paths: Iterable[PurePath], index: Path) -> dict[str, str]:
    """The hash of each file at or below these paths. `index` spares reading it a second time."""
    known = read_stored(index).get("files", {})
    if (contents := contents_of(stamps_of(paths), known)) != known:
        write_stored(index, {"files": contents})
    return hashes_in(contents)


def state_of_reads(paths: Iterable[str], since_ns: int | None = None) -> str:
    """The state of files that were read, and of the entries of folders that were listed.

    Empty if one has changed after `since_ns`, as it may have been read before that.
    """
    marks = []
    for path in paths:
        names = sorted(os.listdir(path)) if os.path.isdir(path) and os.access(path, os.R_OK) else []
        for entry in [path, *(os.path.join(path, name) for name in names)]:
            with suppress(OSError):
                status = os.stat(entry)
                times = [status.st_mtime_ns, status.st_ctime_ns] if os.path.isfile(entry) else []
                if since_ns and any(since_ns <= it <= time.time_ns() for it in times):
                    return ""
                marks.append([entry, times])
    return hashlib.sha256(ascii(marks).encode()).hexdigest()
