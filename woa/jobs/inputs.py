"""What a command reads, as values for its job's key."""

import glob
import hashlib
import os
import re
import stat
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path, PurePath

from woa.advice import about_path
from woa.errors import UsageError
from woa.system.files import extended_length, fingerprint, sha256_of
from woa.system.home import Home
from woa.system.links import is_link
from woa.system.partials import is_partial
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
        states.append(state_of(home, *found))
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


def state_of(home: Home, *paths: Path) -> str:
    """A digest that changes when anything at or below these paths does."""
    digest = hashlib.sha256()
    seen: set[tuple[int, int]] = set()
    with suppress(OSError):
        own = Path(home.root).stat()
        seen.add((own.st_dev, own.st_ino))
    for top in paths:
        for path, status in _entries(Path(extended_length(top)), seen):
            # The change time tells even of a copy that keeps its size and time.
            marks = [status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
            digest.update(os.fsencode(f"{path} {'' if stat.S_ISDIR(marks[0]) else marks}\n"))
    return digest.hexdigest()


def _entries(top: Path, seen: set[tuple[int, int]]) -> Iterator[tuple[Path, os.stat_result]]:
    """All that is at or below a path, through links, but each folder once."""
    waiting = [top]
    while waiting:
        path = waiting.pop()
        with suppress(OSError):
            status = path.stat()
            yield path, status
            if stat.S_ISDIR(status.st_mode) and (status.st_dev, status.st_ino) not in seen:
                seen.add((status.st_dev, status.st_ino))
                waiting += sorted(filter(_may_be_read, path.iterdir()))


def _may_be_read(path: Path) -> bool:
    if path.name in (".git", "__pycache__") or is_partial(path.name):
        return False
    return not (path.name.startswith("bazel-") and is_link(path))
