"""Looks at the disks after a failure, as a tool that runs out of room often blames its input."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from woa.errors import Finding
from woa.system.files import NO_ROOM

_ID = "disk-full"
# A tool that fails deletes what it half wrote, so a disk that was full has some room again.
_ALWAYS_LITTLE, _LITTLE = 8 << 20, 64 << 20
_PROBE = 1 << 16


def with_full_disk(findings: list[Finding], folders: Iterable[Path]) -> list[Finding]:
    """The findings. If a folder's disk is full, that comes first, and the others are warnings."""
    for folder in folders:
        if lack := _lack_of_room(folder):
            message = f"The disk that holds {folder} {lack}. Other errors may follow from that."
            fix = "Free disk space there, or build on a larger volume. Then run the build again."
            rest = [replace(it, severity="warning") for it in findings if it.id != _ID]
            return [Finding(_ID, "error", message, fix), *rest]
    return findings


def temp_folder() -> Path:
    """The folder that tools take for temporary files. Python's own choice skips a full one."""
    named = (os.environ.get(name) for name in ("TMPDIR", "TMP", "TEMP"))
    return Path(next(filter(None, named), "/tmp"))


def _lack_of_room(folder: Path) -> str:
    try:
        # Only a write shows a quota, or a lack of inodes. It also sets read-only disks aside.
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(_PROBE))
            probe.flush()
        usage = shutil.disk_usage(folder)
    except OSError as error:
        return f"takes no more data ({error.strerror})" if error.errno in NO_ROOM else ""
    is_low = usage.free < max(_ALWAYS_LITTLE, min(_LITTLE, usage.total // 10))
    return f"has only {usage.free / 1e6:.1f} MB free" if is_low else ""
