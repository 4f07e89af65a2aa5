"""Where the user's pip looks for packages, and how it connects. uv reads none of that itself."""

import ast
import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from woa.store import locations
from woa.store.connection import Connection
from woa.system.pip import pip
from woa.system.process import Command, run

# Each overrides those before it.
_SECTIONS = ("global", "download", "install", ":env:")
_TRUE = ("1", "true", "yes", "on", "y", "t")


@dataclass(frozen=True)
class PipSettings:
    values: Mapping[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def read(cls) -> "PipSettings":
        listing = Command(
            pip([sys.executable], "config", "list"), env={**os.environ, "PYTHONUTF8": "1"}
        )
        lines = [line.partition("=") for line in run(listing, capture=True).text.splitlines()]
        return cls(
            {
                key.removeprefix(f"{section}."): ast.literal_eval(value)
                for section in _SECTIONS
                for key, _, value in lines
                if key.startswith(f"{section}.") and value != "''"
            }
        )

    def updated(self, settings: Iterable[tuple[str, str]]) -> "PipSettings":
        """With a requirements file's options. As in pip, its index replaces all the others."""
        values = dict(self.values)
        for key, value in settings:
            if key == "index-url":
                values.pop("extra-index-url", None)
            elif key != "no-index":
                earlier = PipSettings(values)
                kept = [earlier.get(key)] if key == "trusted-host" else earlier.addresses(key)
                value = " ".join([*kept, value])
            values[key] = value
        return PipSettings(values)

    def addresses(self, key: str) -> list[str]:
        """A setting's places as addresses, which have no spaces."""
        return [it if locations.scheme(it) else Path(it).as_uri() for it in self.places(key)]

    def get(self, key: str) -> str:
        return self.values.get(key, "").strip()

    def places(self, key: str) -> list[str]:
        """A setting's places that exist. pip passes over the others, where uv would stop."""
        value = self.get(key)
        words = [value] if value and os.path.exists(value) else value.split()
        return [
            word if locations.scheme(word) else os.path.abspath(locations.local_path(word))
            for word in words
            if locations.is_remote(word) or locations.local_path(word).exists()
        ]

    def local_paths(self, key: str) -> list[Path]:
        return [locations.local_path(it) for it in self.places(key) if not locations.is_remote(it)]

    @property
    def no_index(self) -> bool:
        return self.get("no-index").lower() in _TRUE

    @property
    def connection(self) -> Connection:
        return Connection(
            proxy=self.get("proxy"),
            certificates=os.path.expanduser(self.get("cert")),
            client_certificate=os.path.expanduser(self.get("client-cert")),
            trusted_hosts=frozenset(self.get("trusted-host").lower().split()),
        )

    def with_login(self, url: str) -> str:
        """The URL with its index's user and password, which uv leaves out of its reports."""
        address = urlsplit(url)
        for key in ("index-url", "extra-index-url", "find-links"):
            for index in map(urlsplit, self.places(key)):
                login, _, server = index.netloc.rpartition("@")
                if login and (index.scheme, server) == (address.scheme, address.netloc):
                    return address._replace(netloc=index.netloc).geturl()
        return url
