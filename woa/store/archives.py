"""Each pin's verified download, kept under its own file name."""

import hashlib
import os
import shutil
import threading
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path

from woa.errors import WoaError
from woa.formats.stored import read_stored, write_stored
from woa.migrations import m008_hash_places
from woa.store.pins import Pin
from woa.system.files import disk_usage, locked, remove, replace, sha256_of, staged
from woa.system.home import Home
from woa.system.progress import Reporter
from woa.system.redact import redact
from woa.system.secret_places import without_login


@dataclass(frozen=True)
class Archive:
    """A verified download. `first_seen` says that this run recorded the hash."""

    path: Path
    sha256: str
    first_seen: bool = False


def folder_name(pin: Pin, *variant: object) -> str:
    """A pin's folder name. It leaves out the platform, as Bazel rewrites an x64 in some paths."""
    identity = [pin.sha256 or f"{pin.platform} {pin.file_name}", *map(str, variant)]
    digest = hashlib.sha256("\n".join(identity).encode()).hexdigest()
    return f"{pin.name}-{pin.version}-{digest[:8]}"


@dataclass(frozen=True)
class Archives:
    home: Home
    offline: bool
    reporter: Reporter

    def get(self, pin: Pin, stop: threading.Event | None = None) -> Archive:
        from woa.store.download import DownloadError

        with self._lock(pin):
            expected = self.expected(pin)
            try:
                sha256 = self._fetch(pin, expected, stop or threading.Event())
            except DownloadError as error:
                if error.wrong_hash and not pin.sha256:
                    error.fix = self._changed_fix(pin)
                raise
            return Archive(self._path(pin), sha256) if expected else self._remember(pin, sha256)

    def adopt(self, pin: Pin, file: Path) -> Archive:
        from woa.store.download import WrongHash

        with self._lock(pin):
            expected = self.expected(pin)
            with staged(self._path(pin)) as copy:
                shutil.copyfile(file, copy)
                actual = sha256_of(copy)
                if expected not in (None, actual):
                    wrong = WrongHash(str(expected), actual)
                    fix = wrong.fix if pin.sha256 else self._changed_fix(pin)
                    raise WoaError("wrong-hash", f"{file} is not {pin}: {wrong}", fix)
            return Archive(self._path(pin), actual) if expected else self._remember(pin, actual)

    def remove(self, pin: Pin) -> bool:
        """Delete a download. The recorded hash stays."""
        folder = self._path(pin).parent
        with self._lock(pin):
            found = disk_usage(folder) > 0
            remove(folder)
        return found

    def forget(self, pin: Pin) -> None:
        """Take back a first download that proved to be useless."""
        with self._lock(pin):
            remove(self._path(pin))
            remove(self._record(pin))

    def _path(self, pin: Pin) -> Path:
        return Path(self.home.downloads, folder_name(pin), pin.file_name)

    def has(self, pin: Pin) -> bool:
        return self._path(pin).is_file()

    def has_record(self, pin: Pin) -> bool:
        return bool(read_stored(self._record(pin)))

    def expected(self, pin: Pin) -> str | None:
        """The pin's hash, or else the one recorded at its first download from these places."""
        if pin.sha256:
            return pin.sha256
        record = self._record(pin)
        fields = read_stored(record)
        if not fields.get("sha256") and record.exists():
            fix = "Delete it; the next download is then recorded afresh."
            raise WoaError(
                "damaged-record", f"{record}, which held the hash of {pin}, is damaged", fix
            )
        if not fields:
            return None
        places = m008_hash_places.migrated(fields)["places"]
        if not (places and _places(pin)):
            # A hash that came without a place, as a bundle's does, belongs to the first to ask.
            if _places(pin):
                with suppress(OSError):
                    self._write_record(pin, fields["sha256"])
            return str(fields["sha256"])
        return next((places[place] for place in _places(pin) if place in places), None)

    def _fetch(self, pin: Pin, expected: str | None, stop: threading.Event) -> str:
        from woa.store.download import OFFLINE_FIX, DownloadError, WrongHash, fetch_under_lock
        from woa.store.index import download_wheel

        target, offline, reporter = self._path(pin), self.offline, self.reporter
        try:
            return fetch_under_lock(pin.urls, target, expected, offline, reporter, stop)
        except DownloadError as error:
            if not pin.pip:
                raise
            if offline:
                message = f"{error.message}\n  pip's index: not tried under --offline"
                raise DownloadError(message, OFFLINE_FIX, error.wrong_hash) from error
            if error.wrong_hash:
                reporter.warn(error.message)
        wheel = target.parent / "pip" / target.name
        try:
            download_wheel(pin.pip, wheel, reporter)
            actual = sha256_of(wheel)
            if expected not in (None, actual):
                wrong = WrongHash(str(expected), actual)
                raise DownloadError(f"pip's {target.name} has a {wrong}", wrong.fix, True)
            replace(wheel, target)
        finally:
            remove(wheel.parent)
        return actual

    def _remember(self, pin: Pin, sha256: str) -> Archive:
        from woa.store.layout import check_kind
        from woa.store.members import BadArchive

        try:
            check_kind(pin, self._path(pin))
        except BadArchive as problem:
            remove(self._path(pin))
            raise WoaError(
                "bad-archive",
                f"what came as {pin.file_name} is not {pin}: {problem}",
                "Check the pin's URLs, and whether a proxy or a login page is in the way.",
            ) from problem
        self._write_record(pin, sha256)
        self.reporter.warn(
            f"{pin} is unpinned, so its first download could not be checked. "
            f"Its sha256 {sha256} is recorded and required from now on."
        )
        return Archive(self._path(pin), sha256, first_seen=True)

    def _write_record(self, pin: Pin, sha256: str) -> None:
        places = m008_hash_places.migrated(read_stored(self._record(pin)))["places"]
        places |= dict.fromkeys(_places(pin), sha256)
        fields = {"tool": pin, "file": pin.file_name, "sha256": sha256, "places": places}
        write_stored(self._record(pin), fields)

    def _changed_fix(self, pin: Pin) -> str:
        return (
            f"{pin.file_name} differs from its first download, and was not kept. If you trust it, "
            f"pin the new hash with --pins FILE, or delete {self._record(pin)}"
        )

    def _record(self, pin: Pin) -> Path:
        return Path(self.home.hashes, f"{folder_name(pin)}.json")

    def _lock(self, pin: Pin) -> AbstractContextManager[None]:
        path = self.home.lock_file(f"download-{folder_name(pin)}")
        return locked(path, pin.file_name, self.reporter)


def _places(pin: Pin) -> list[str]:
    """A digest of each place that a pin names. A new password does not make it another."""
    urls = [redact(without_login(url)) for url in pin.urls if url != pin.file_name]
    return [hashlib.sha256(os.fsencode(url)).hexdigest()[:16] for url in urls]
