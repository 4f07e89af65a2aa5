"""One HTTP request, through the user's proxy and certificates, and why it failed if it did."""

import ctypes
import email.utils
import os
import re
import socket
import ssl
import sys
import threading
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import requests
import truststore
import urllib3.exceptions
from requests.adapters import HTTPAdapter
from requests.utils import DEFAULT_CA_BUNDLE_PATH

from woa import __version__
from woa.errors import UsageError
from woa.store.connection import DEFAULT_CONNECTION, Connection
from woa.store.partial import PIECE, TransferFailure

SECONDS_OF_SILENCE = 20.0
_SECONDS_TO_CONNECT = 10
_LONGEST_RETRY_AFTER = 120
_CA_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
_PROXY_FIX = "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY: http://user:password@host:port."


@dataclass(frozen=True)
class Body:
    """The bytes from `start` of a file of `size` bytes. `validator` tells its versions apart."""

    start: int
    size: int | None
    validator: str
    pieces: Iterator[bytes]
    # It comes in chunks, and so cannot end early unnoticed even if it has no `size`.
    chunked: bool = False


class BadRange(Exception):
    """The server has no such range, or answered with another."""


@contextmanager
def get(
    url: str, start: int, validator: str, connection: Connection = DEFAULT_CONNECTION
) -> Iterator[Body]:
    """Ask for `url` from byte `start`. The server may send all of it instead."""
    headers = {"Accept-Encoding": "identity", "User-Agent": f"woa/{__version__}"}
    if start:
        headers |= {"Range": f"bytes={start}-"} | ({"If-Range": validator} if validator else {})
    proxy = connection.proxy
    bundles = tuple(os.environ.get(name, "").strip('"') for name in _CA_VARIABLES)
    with _explained():
        # Without `verify`, requests would let one variable's bundle replace the others.
        response = _session(connection, bundles, threading.get_ident()).get(
            url,
            headers=headers,
            stream=True,
            timeout=(_SECONDS_TO_CONNECT, SECONDS_OF_SILENCE),
            verify=DEFAULT_CA_BUNDLE_PATH,
            cert=connection.client_certificate or None,
            proxies=dict.fromkeys(("http", "https"), proxy) if proxy else None,
        )
    with response:
        yield _body(response, start)


@cache
def _session(connection: Connection, bundles: tuple[str, ...], thread: int) -> requests.Session:
    """Each thread's own session. Loading certificates takes longer than a small download."""
    session = requests.Session()
    session.mount("https://", _TrustingAdapter(connection, bundles))
    return session


def _body(response: requests.Response, start: int) -> Body:
    status, headers = response.status_code, response.headers
    tag = headers.get("ETag", "")
    validator = tag if tag.startswith('"') else headers.get("Last-Modified", "")
    if status == 200:
        chunked = response.raw.chunked
        return Body(0, response.raw.length_remaining, validator, _pieces(response), chunked)
    if status == 206 or (status == 416 and start):
        span = re.fullmatch(r"bytes (\d+)-\d+/(\d+|\*)", headers.get("Content-Range", "").strip())
        if status == 416 or not span or int(span[1]) != start:
            raise BadRange
        return Body(start, None if span[2] == "*" else int(span[2]), validator, _pieces(response))
    raise _refusal(status, headers)


def _pieces(response: requests.Response) -> Iterator[bytes]:
    # read1 hands over what has arrived, so a stall loses nothing. A .tar.gz may be labelled
    # as gzip-encoded, and must stay packed.
    with _explained():
        while piece := response.raw.read1(PIECE, decode_content=False):
            yield piece


def _refusal(status: int, headers: Mapping[str, str]) -> TransferFailure:
    reason = f"HTTP {status}"
    if status == 407:
        return TransferFailure(f"{reason}: the proxy wants a user and a password", fix=_PROXY_FIX)
    if status >= 500 or status in (408, 425, 429) or "Retry-After" in headers:
        wait = _retry_after(headers.get("Retry-After", ""))
        if wait > _LONGEST_RETRY_AFTER:
            return TransferFailure(f"{reason}: the server asks for a pause of {wait:.0f} s")
        return TransferFailure(reason, retry_after=wait)
    if status in (401, 403):
        fix = "If the server wants a login, put it in the URL or in your .netrc file."
        return TransferFailure(f"{reason}: access is refused", fix=fix)
    return TransferFailure(f"{reason}: not found" if status == 404 else reason)


def _retry_after(value: str) -> float:
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value.strip()):
        return float(value)
    try:
        date = email.utils.parsedate_tz(value)
        return max(email.utils.mktime_tz(date) - time.time(), 0) if date else 0
    except (ValueError, OverflowError):
        return 0


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (requests.RequestException, urllib3.exceptions.HTTPError, ValueError) as error:
        # The libraries' own messages quote URLs and proxy settings, credentials included.
        raise _failure(error) from None


def _failure(error: BaseException) -> TransferFailure:
    causes = [error]
    while cause := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(cause)
    reason = "the connection broke"
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return TransferFailure(
                f"its certificate is not trusted: {getattr(cause, 'verify_message', cause)}",
                fix="If a proxy inspects TLS, add its certificate to the system's store, "
                "or set REQUESTS_CA_BUNDLE to a PEM file that holds it.",
            )
        if tunnel := re.match(r"Tunnel connection failed: (\d+)", str(cause)):
            return _refusal(int(tunnel[1]), {})
        if isinstance(cause, TimeoutError):
            reason = "the connection timed out"
        elif isinstance(cause, socket.gaierror):
            reason = "the host's name is not known"
        elif isinstance(cause, OSError) and cause.strerror:
            reason = cause.strerror
    if isinstance(error, requests.TooManyRedirects):
        return TransferFailure("it redirects without end")
    if isinstance(error, ValueError):
        fix = f"Percent-encode any of @ : / ? # in a password. {_PROXY_FIX}"
        return TransferFailure(
            "the address, or the proxy's, is not a valid http or https URL", fix=fix
        )
    if isinstance(error, requests.exceptions.ProxyError):
        return TransferFailure(f"through the proxy: {reason}", retry_after=0, fix=_PROXY_FIX)
    return TransferFailure(reason, retry_after=0)


class _TrustingAdapter(HTTPAdapter):
    """Trusts the system's store and the bundles that variables name, beside certifi's."""

    def __init__(self, connection: Connection, bundles: tuple[str, ...]) -> None:
        super().__init__()
        self._connection = connection
        self._bundles = bundles

    @cached_property
    def _context(self) -> ssl.SSLContext:
        return _trust(self._connection, self._bundles)

    def send(self, request: requests.PreparedRequest, *arguments: Any, **options: Any) -> Any:
        # Asked for each request, as a trusted host may redirect to one that is not.
        if not self._connection.trusts(request.url or ""):
            return super().send(request, *arguments, **options)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", urllib3.exceptions.InsecureRequestWarning)
            return super().send(request, *arguments, **{**options, "verify": False})

    def build_connection_pool_key_attributes(self, *arguments: Any, **options: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*arguments, **options)
        if pool["cert_reqs"] == "CERT_NONE":
            return host, pool
        return host, {**pool, "ssl_context": self._context}

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        if proxy.lower().startswith("https:") and proxy not in self.proxy_manager:
            options["proxy_ssl_context"] = _trust(self._connection, self._bundles)
        return super().proxy_manager_for(proxy, **options)


def _system_trust() -> ssl.SSLContext:
    # Wine passes a certificate whose issuer it cannot find, so OpenSSL does the checking there.
    if sys.platform == "win32" and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version"):
        return ssl.create_default_context()
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _trust(connection: Connection, named: tuple[str, ...]) -> ssl.SSLContext:
    context = _system_trust()
    bundles = dict(zip(named, _CA_VARIABLES, strict=True))
    bundles[connection.certificates] = "pip's cert"
    for path in filter(None, bundles):
        try:
            if os.path.isdir(path):
                context.load_verify_locations(capath=path)
            else:
                context.load_verify_locations(path)
        except OSError as error:
            raise UsageError(
                "bad-variable",
                f"{bundles[path]} is {path}, which is not a readable file of certificates",
                "Point it to a PEM (Base-64) file, or unset it.",
            ) from error
    return context
