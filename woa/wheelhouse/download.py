"""Gets a file that the resolver named, over the connection that pip is set up to use."""

import hashlib
import os
import warnings
from contextlib import suppress
from pathlib import Path

from woa.errors import WoaError
from woa.store.download import DownloadError, fetch
from woa.system.files import sha256_of, staged
from woa.system.progress import Reporter
from woa.wheelhouse.files import File
from woa.wheelhouse.pip_settings import PipSettings
from woa.wheelhouse.uv import Uv

_SECONDS_OF_SILENCE = 60
_TRIES = 3


def obtain(file: File, cache: Path, uv: Uv, reporter: Reporter) -> Path:
    """The file on this machine. A download is kept in `cache`."""
    if file.path:
        return file.path
    settings = uv.settings
    key = hashlib.sha256((file.sha256 or file.location).encode()).hexdigest()
    path, url = cache / key[:16] / file.name, settings.with_login(file.location)
    special = settings.trusts(url) or any(map(settings.get, ("cert", "client-cert", "proxy")))
    if uv.offline or not special:
        fetch([url], path, file.sha256, offline=uv.offline, reporter=reporter)
        return path
    # The store's downloader knows the cache and WOA_MIRROR, but not pip's connection.
    with suppress(DownloadError):
        fetch([], path, file.sha256, reporter=reporter)
        return path
    with staged(path) as partial:
        _download(url, file, partial, settings, reporter)
        if file.sha256 not in (None, sha256_of(partial)):
            raise WoaError(
                "wrong-hash",
                f"{file.name} does not have the sha256 that its index gives",
                "Run this again. If it stays so, tell the keeper of the index.",
            )
    return path


def _download(url: str, file: File, path: Path, settings: PipSettings, reporter: Reporter) -> None:
    import requests
    import urllib3

    proxy = settings.get("proxy")
    with requests.Session() as session, warnings.catch_warnings():
        warnings.simplefilter("ignore", urllib3.exceptions.InsecureRequestWarning)
        for scheme in ("http://", "https://"):
            session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=_TRIES))
        try:
            response = session.get(
                url,
                headers={"Accept-Encoding": "identity"},
                stream=True,
                timeout=_SECONDS_OF_SILENCE,
                verify=not settings.trusts(url) and (_file(settings, "cert") or True),
                cert=_file(settings, "client-cert") or None,
                proxies={"http": proxy, "https": proxy} if proxy else None,
            )
            response.raise_for_status()
            size = response.raw.length_remaining
            with path.open("wb") as saved, reporter.task(file.name, size, "bytes") as task:
                for piece in response.raw.stream(1 << 18, decode_content=False):
                    saved.write(piece)
                    task.update(saved.tell())
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            # The libraries' own messages quote the address, with its password.
            answer = getattr(error, "response", None)
            reason = type(error).__name__ if answer is None else f"HTTP {answer.status_code}"
            raise WoaError(
                "download-failed",
                f"cannot download {file.name}: {reason}",
                "Check the network and pip's settings (pip config list), then run this again.",
            ) from None


def _file(settings: PipSettings, key: str) -> str:
    return os.path.expanduser(settings.get(key))
