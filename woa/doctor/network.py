"""The hosts from which a source's own build downloads."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from woa.doctor.scope import Scope
from woa.errors import Finding, UsageError
from woa.recipes.workspace import Workspace
from woa.store.partial import TransferFailure
from woa.system.redact import redact

_FIX = (
    "Allow that host in your firewall or proxy, or set HTTPS_PROXY. "
    "Without it, the build needs a bundle from a machine that has built before."
)


def urls_to_try(workspace: Workspace, offline: bool) -> list[str]:
    if offline:
        return []
    return [url for source in workspace.sources.values() for url in source.downloads]


def check(scope: Scope) -> Iterator[Finding]:
    """A warning for each that fails. The build may have all that it needs in its cache."""
    urls = urls_to_try(scope.project.workspace, scope.project.options.offline)
    if not (scope.builds and urls):
        return
    with ThreadPoolExecutor(len(urls)) as pool:
        failures = list(pool.map(_failure_of, urls))
    for url, failure in zip(urls, failures, strict=True):
        if failure:
            message = f"the build downloads from {redact(url)}, which fails here: {failure}"
            yield Finding("host-unreachable", "warning", message, failure.fix or _FIX)


def _failure_of(url: str) -> TransferFailure | UsageError | None:
    from woa.store import web

    try:
        # The answer's headers are enough, so its body is never read.
        with web.get(url, 0, ""):
            return None
    except (TransferFailure, UsageError) as failure:
        return failure
