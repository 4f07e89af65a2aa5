"""Gets one file from the first of several places that has it, however bad the network is."""

import hashlib
import os
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from woa.errors import UsageError, WoaError
from woa.store import locations
from woa.store.connection import DEFAULT_CONNECTION, Connection
from woa.store.partial import PIECE, Partial, TransferFailure
from woa.system.files import locked, remove, sha256_of
from woa.system.home import this_home
from woa.system.progress import SILENT, Reporter, Task

# The pauses after tries that got no further than those before.
BACKOFF = (0.5, 1.0, 2.0, 4.0)
OFFLINE_FIX = "Run without --offline, import a bundle, or set WOA_MIRROR to a folder."


class DownloadError(WoaError):
    """No place gave the file. `wrong_hash` says that one gave another file under its name."""

    def __init__(self, message: str, fix: str, wrong_hash: bool) -> None:
        super().__init__("wrong-hash" if wrong_hash else "download-failed", message, fix)
        self.wrong_hash = wrong_hash


class WrongHash(TransferFailure):
    def __init__(self, expected: str, actual: str) -> None:
        super().__init__(
            f"wrong sha256: expected {expected}, got {actual}",
            fix="The wrong file was not kept. If it has really changed and you trust it, "
            "pin the new hash with --pins FILE.",
        )


def fetch(
    urls: Sequence[str],
    target: Path,
    sha256: str | None = None,
    *,
    offline: bool = False,
    reporter: Reporter = SILENT,
    connection: Connection = DEFAULT_CONNECTION,
) -> str:
    """Make `target` the file at WOA_MIRROR or one of `urls`, and return its sha256.

    A target that has the given hash already is kept. `offline` still reads files and folders.
    """
    key = hashlib.sha256(os.fsencode(os.path.normcase(target.resolve()))).hexdigest()[:16]
    with locked(this_home().lock_file(f"file-{key}"), target.name, reporter):
        expected = sha256.lower() if sha256 else None
        return fetch_under_lock(
            urls, target, expected, offline, reporter, threading.Event(), connection
        )


def fetch_under_lock(
    urls: Sequence[str],
    target: Path,
    sha256: str | None,
    offline: bool,
    reporter: Reporter,
    stop: threading.Event,
    connection: Connection = DEFAULT_CONNECTION,
) -> str:
    """Fetch for a caller with a lock of its own. Setting `stop` is Ctrl-C for another thread."""
    if sha256 and target.is_file():
        if sha256_of(target) == sha256:
            return sha256
        remove(target)
    places = [_Place(location) for location in _candidates(urls, target.name)]
    target.parent.mkdir(parents=True, exist_ok=True)
    with reporter.task(target.name, unit="bytes") as task:
        partial = Partial(target)
        if not _Transfer(partial, sha256, task, stop, connection).from_any(places, offline):
            raise _no_place(target.name, places)
    partial.finish()
    for place in places:
        if isinstance(place.failure, WrongHash):
            reporter.warn(f"{place} gave a {place.failure}. Another place had the right file.")
    return partial.sha256


def _candidates(urls: Sequence[str], name: str) -> Iterable[str]:
    mirror = os.environ.get("WOA_MIRROR", "").strip().strip('"')
    if mirror and not locations.is_supported(mirror):
        raise UsageError(
            "bad-variable",
            f"WOA_MIRROR cannot be {locations.shown(mirror)}",
            "Set it to an http, https or file URL, or to a folder.",
        )
    found = [locations.below(mirror, name)] if mirror else []
    for url in urls:
        remote = locations.is_remote(url)
        folder = not locations.last_name(url) if remote else locations.local_path(url).is_dir()
        found.append(locations.below(url, name) if folder else url)
    return dict.fromkeys(found)


@dataclass
class _Place:
    location: str
    failure: TransferFailure | None = None
    ready_at: float = 0
    furthest: int = 0
    fruitless: int = 0

    def __str__(self) -> str:
        return locations.shown(self.location)

    def may_retry(self, failure: TransferFailure, reached: int) -> bool:
        wrong_twice = isinstance(self.failure, WrongHash) and isinstance(failure, WrongHash)
        self.failure = failure
        if reached > self.furthest:
            self.furthest, self.fruitless = reached, 0
        if failure.retry_after is None or wrong_twice or self.fruitless == len(BACKOFF):
            return False
        self.ready_at = time.monotonic() + max(failure.retry_after, BACKOFF[self.fruitless])
        self.fruitless += 1
        return True


@dataclass
class _Transfer:
    partial: Partial
    sha256: str | None
    task: Task
    stop: threading.Event
    connection: Connection

    def from_any(self, places: list[_Place], offline: bool) -> bool:
        """Try each place in order, then those that may recover: a dead one delays no other."""
        if self.partial.size and self.partial.sha256 == self.sha256:
            return True
        waiting = list(places)
        while waiting:
            place = min(waiting, key=lambda place: place.ready_at)
            self._pause(place)
            try:
                if not locations.is_remote(place.location):
                    self._copy(place.location)
                elif offline:
                    raise TransferFailure("not tried under --offline", fix=OFFLINE_FIX)
                else:
                    self._download(place.location)
            except TransferFailure as failure:
                if not place.may_retry(failure, self.partial.size):
                    waiting.remove(place)
            else:
                place.failure = None
                return True
        return False

    def _pause(self, place: _Place) -> None:
        # In short steps: a long wait on Windows does not see Ctrl-C.
        while (left := place.ready_at - time.monotonic()) > 0:
            self.task.update(detail=f"{place.failure}; trying again in {left:.0f} s")
            if self.stop.wait(min(left, 0.2)):
                raise KeyboardInterrupt
        self.task.update(detail="")

    def _copy(self, location: str) -> None:
        try:
            file = locations.local_path(location).open("rb")
        except OSError as error:
            raise TransferFailure(error.strerror or "cannot be read") from error
        with file:
            self.partial.discard()
            self._receive(iter(lambda: file.read(PIECE), b""), os.fstat(file.fileno()).st_size)
        self._verify()

    def _download(self, url: str) -> None:
        from woa.store import web

        # A hash vouches for bytes from anywhere. Without one, the server must vouch for them.
        validator = "" if self.sha256 else self.partial.validator(url)
        start = self.partial.size if self.sha256 or validator else 0
        try:
            with web.get(url, start, validator, self.connection) as body:
                if body.start and validator and body.validator not in ("", validator):
                    raise web.BadRange
                if not body.start:
                    self.partial.restart(url, body.validator)
                self._receive(body.pieces, body.size)
        except web.BadRange:
            self.partial.discard()
            raise TransferFailure("it answers with the wrong byte range", retry_after=0) from None
        if body.size is not None and self.partial.size < body.size:
            raise TransferFailure("the connection broke", retry_after=0)
        if not (self.sha256 or body.size is not None or body.chunked or self._is_archive()):
            self.partial.discard()
            fix = "Give the pin a sha256, or download the file yourself and name it in urls."
            raise TransferFailure("it gives no size, so the file may have been cut short", fix=fix)
        try:
            self._verify()
        except WrongHash as failure:
            # The earlier bytes may be at fault, or a body of no stated size may have been cut.
            if body.start or body.size is None:
                failure.retry_after = 0
            raise

    def _is_archive(self) -> bool:
        """Whether unpacking would show that the file was cut."""
        from woa.store.unpack import kind_of

        return bool(self.partial.size) and kind_of(self.partial.data) not in (None, "exe")

    def _receive(self, pieces: Iterator[bytes], size: int | None) -> None:
        for done in self.partial.append(pieces):
            self.task.update(done, size)
            if self.stop.is_set():
                raise KeyboardInterrupt

    def _verify(self) -> None:
        actual = self.partial.sha256
        if self.sha256 not in (None, actual):
            self.partial.discard()
            raise WrongHash(str(self.sha256), actual)


def _no_place(name: str, places: list[_Place]) -> DownloadError:
    failures = [place.failure for place in places if place.failure]
    fixes = dict.fromkeys(failure.fix for failure in failures if failure.fix)
    usual = (
        "Check the network and HTTPS_PROXY, then run this again. "
        f"Or put {name} in a folder and set WOA_MIRROR to that folder."
    )
    return DownloadError(
        f"cannot get {name}" + "".join(f"\n  {place}: {place.failure}" for place in places),
        "\n".join(fixes) or usual,
        any(isinstance(failure, WrongHash) for failure in failures),
    )
