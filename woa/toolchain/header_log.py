"""The list that clang keeps of the headers that it reads."""

import os
from pathlib import Path, PurePath


def logging_headers(log: PurePath) -> dict[str, str]:
    """The variables that make clang add each header to the file `log`."""
    return {"CC_PRINT_HEADERS": "1", "CC_PRINT_HEADERS_FILE": str(log)}


def paths_in(log: Path) -> set[str]:
    if not log.is_file():
        return set()
    with log.open("rb") as lines:
        return {os.fsdecode(line.rstrip(b"\r\n")) for line in set(lines)}
