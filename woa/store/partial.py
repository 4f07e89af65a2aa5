"""A file on its way in: what has arrived so far lies beside the target and outlives a kill."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from woa.system.files import remove, replace

PIECE = 1 << 20


class TransferFailure(Exception):
    """One place did not give the file. With `retry_after`, in seconds, it may yet."""

    def __init__(self, reason: str, *, retry_after: float | None = None, fix: str = "") -> None:
        super().__init__(reason)
        self.retry_after = retry_after
        self.fix = fix


class Partial:
    def __init__(self, target: Path) -> None:
        self._target = target
        self.data = target.with_name(f"{target.name}.part")
        self._origin = target.with_name(f"{target.name}.from")
        self._hash = hashlib.sha256()
        self.size = 0
        with suppress(FileNotFoundError), self.data.open("rb") as file:
            self._hash = hashlib.file_digest(file, "sha256")
            self.size = file.tell()

    @property
    def sha256(self) -> str:
        return self._hash.hexdigest()

    def validator(self, url: str) -> str:
        """The ETag or date of what has arrived, if that came from `url`."""
        with suppress(OSError):
            origin, _, validator = self._origin.read_bytes().decode("latin-1").partition(" ")
            if origin == _digest(url):
                return validator
        return ""

    def restart(self, url: str, validator: str = "") -> None:
        self.discard()
        if validator:
            self._origin.write_bytes(f"{_digest(url)} {validator}".encode("latin-1"))

    def append(self, pieces: Iterable[bytes]) -> Iterator[int]:
        """Write and hash the pieces, and give the size after each."""
        with self.data.open("ab") as file:
            for piece in pieces:
                file.write(piece)
                file.flush()
                self._hash.update(piece)
                self.size += len(piece)
                yield self.size

    def finish(self) -> None:
        replace(self.data, self._target)
        remove(self._origin)

    def discard(self) -> None:
        remove(self.data)
        remove(self._origin)
        self._hash = hashlib.sha256()
        self.size = 0


def _digest(url: str) -> str:
    # The URL itself may hold a credential.
    return hashlib.sha256(url.encode("utf-8", "replace")).hexdigest()[:16]
