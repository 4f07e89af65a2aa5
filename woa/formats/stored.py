"""The small JSON files in which woa remembers its work."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from woa.formats.toml import check_schema
from woa.system.files import write_file

SCHEMA = 1


def read_stored(path: Path) -> dict[str, Any]:
    """A stored file's fields. One that is missing or damaged has none, and its work is redone."""
    try:
        fields = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return {}
    if not isinstance(fields, dict):
        return {}
    check_schema(fields, SCHEMA, path)
    return fields


def write_stored(path: Path, fields: Mapping[str, object], *, compact: bool = False) -> None:
    """Give `compact` for a list of thousands of files. JSON with indents is slow to write."""
    text = json.dumps({"schema": SCHEMA, **fields}, indent=None if compact else 2, default=str)
    write_file(path, text + "\n")
