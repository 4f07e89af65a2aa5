"""Gets a source's archive: from Debian, from its URL, from pip's index, or from the user's disk."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from woa.engine.session import Session
from woa.errors import WoaError
from woa.recipes.model import DebianSource, Source
from woa.store import locations
from woa.store.debian import NoMirror, NotInDebian, original_tarball
from woa.store.pins import Pin
from woa.system.advice import about_path
from woa.system.files import scratch_folder

T = TypeVar("T")
_BUNDLE = "Or import a bundle of this recipe, made on a host that has its sources."


def archive_pin(source: Source) -> Pin:
    """An archive at a URL, as the store knows it."""
    if name := source.sdist:
        return Pin("source", "0", "any", (name,), source.sha256, file=name)
    file = locations.last_name(source.archive)
    plain = re.sub(r"[^A-Za-z0-9_.+-]+", "-", file).strip(".") or "archive"
    return Pin("source", "0", "any", (source.archive,), source.sha256, file=plain[-100:])


def fetch_archive(session: Session, name: str, source: Source) -> Path:
    if not source.archive_is_url:
        return local_archive(source)
    pin = archive_pin(source)
    try:
        if source.sdist and not session.toolset.options.offline:
            return _fetch_sdist(session, pin)
        return session.store.download(pin)
    except WoaError as error:
        if error.id == "wrong-hash":
            error.fix = f"If you trust that file, give its hash as sources.{name}.sha256."
        raise


def _fetch_sdist(session: Session, pin: Pin) -> Path:
    """From the store or WOA_MIRROR, or else from pip's index."""
    from woa.python.resolve.published import download_sdist
    from woa.store.download import DownloadError

    with suppress(DownloadError):
        return session.store.download(pin)
    with scratch_folder(Path(session.host.home.downloads)) as scratch:
        download_sdist(scratch / pin.file_name, pin.sha256 or "", session.reporter)
        return session.store.adopt(pin, scratch / pin.file_name)


def local_archive(source: Source) -> Path:
    if not Path(source.archive).is_file():
        fix = about_path(source.archive, "file")
        raise WoaError("no-such-file", f"there is no archive {source.archive}", fix)
    return Path(source.archive)


def debian_or_upstream(
    session: Session,
    name: str,
    source: Source,
    debian: Callable[[Pin], T],
    upstream: Callable[[], T],
) -> T:
    """Call `debian` with the pin of Debian's tarball, once that is in the store; or `upstream`."""
    if not source.debian:
        return upstream()
    try:
        pin = _stored_tarball(session, source.debian)
    except NotInDebian as refusal:
        return _instead(session, name, source, refusal, upstream)
    return debian(pin)


def _stored_tarball(session: Session, debian: DebianSource) -> Pin:
    file = f"{debian.package}.orig.tar"
    pin = Pin("source", "0", "any", (file,), debian.sha256, file=file)
    if session.store.has(pin):
        return pin
    if session.toolset.options.offline:
        raise NotInDebian("Debian is not tried under --offline", "Run without --offline.")
    host, reporter = session.host, session.reporter
    with original_tarball(debian.package, debian.suite, debian.sha256, host, reporter) as tarball:
        session.store.adopt(pin, tarball)
    return pin


def _instead(
    session: Session, name: str, source: Source, refusal: NotInDebian, upstream: Callable[[], T]
) -> T:
    problem = f"cannot get the source {name}: {refusal.message}"
    if not (source.url or source.archive):
        raise WoaError(refusal.id, problem, f"{refusal.fix}\n{_BUNDLE}") from refusal
    if not (isinstance(refusal, NoMirror) or session.toolset.options.offline):
        session.reporter.note(f"{refusal.message}\nTaking {name} from its upstream instead.")
    try:
        return upstream()
    except WoaError as error:
        if error.id != "edits-in-the-way":
            error.message = f"{problem}\nand from its upstream: {error.message}"
            error.fix = "\n".join(filter(None, [error.fix, _BUNDLE]))
        raise
