"""Reads Meson's JSON log of tests, which holds all that each test has printed."""

import json
from pathlib import Path
from typing import Any


def read_log(file: Path, limit: int = 1 << 20) -> list[dict[str, Any]]:
    """The entries, with only the last `limit` bytes of each string. A backtrace comes last."""
    pieces = [b""]
    with file.open("rb") as log:
        while chunk := _respelt(log.read(limit)):
            if chunk.endswith(b"\\"):
                chunk = _respelt(chunk + log.read(1))
            pieces[-1:] = [piece[-limit:] for piece in (pieces[-1] + chunk).split(b'"')]
    # After Ctrl-C the last line may be incomplete.
    return [json.loads(line) for line in b'"'.join(pieces).split(b"\n")[:-1]]


def _respelt(text: bytes) -> bytes:
    """JSON in which each quote starts or ends a string, and a string may be cut anywhere."""
    return text.replace(b"\\\\", b"\\u005c").replace(b'\\"', b"\\u0022")
