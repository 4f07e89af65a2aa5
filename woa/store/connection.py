"""How to reach a server, where the environment's proxy and certificates are not all of it."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Connection:
    """Settings as pip has them. `certificates` are trusted beside the system's."""

    proxy: str = field(default="", repr=False)
    certificates: str = ""
    client_certificate: str = ""
    # As HOST or HOST:PORT. Their certificates are not checked.
    trusted_hosts: frozenset[str] = frozenset()

    def trusts(self, url: str) -> bool:
        address = urlsplit(url)
        names = {address.hostname, address.netloc.rpartition("@")[2].lower()}
        return not self.trusted_hosts.isdisjoint(names)


DEFAULT_CONNECTION = Connection()
