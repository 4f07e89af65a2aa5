"""The first release named a patched tree only in the record of its patches."""

from pathlib import Path

from woa.formats.stored import read_stored


def tree_of(notes: Path) -> str:
    return str(read_stored(notes / "applied.json").get("tree", ""))
