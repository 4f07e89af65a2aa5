"""Makes a build that writes into its own sources start afresh, without deleting a user's file."""

import os
from contextlib import suppress
from pathlib import Path

from woa.engine.watch import BINARIES, SourceWatch, real_path
from woa.sources.tree import stamps_of, times_in
from woa.system.files import remove

# January 1980: a zip file can hold no earlier time.
_LONG_AGO = 315_700_000


def age_outputs(watch: SourceWatch, linked: Path) -> None:
    """Make all binaries and generated files older than the sources, so that make renews them.

    A program or DLL that woa's linker wrote, as it has noted in `linked`, is deleted: its rule
    may be gone.
    """
    programs = os.fsdecode(linked.read_bytes()).splitlines() if linked.is_file() else []
    made, own = set(watch.made), set(map(real_path, programs))
    binaries = (path for path in watch.contents if path.lower().endswith(BINARIES))
    stamps = stamps_of([*made, *binaries])

    def age(path: str) -> tuple[bool, int]:
        # An object must be older than a generated source too. Otherwise the order stays.
        return not path.lower().endswith(BINARIES), times_in(stamps[path])[0]

    for rank, path in enumerate(sorted(stamps, key=age)):
        with suppress(OSError):
            if path in made and real_path(path) in own:
                remove(Path(path))
            else:
                os.utime(path, (_LONG_AGO + 2 * rank,) * 2)
    remove(linked)
