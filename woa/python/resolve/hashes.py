"""The hashes that the user's files allow for each package."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from woa.errors import UsageError, WoaError

_DIGITS = {"sha256": 64, "sha384": 96, "sha512": 128}
FOR_ALL = "Make the hashes for all platforms: uv pip compile --universal --generate-hashes"


@dataclass
class Hashes:
    """A file must have one hash from each list that was given for its package."""

    required: bool = False
    _lists: dict[str, list[set[str]]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self._lists) or self.required

    def __contains__(self, package: str) -> bool:
        return package in self._lists

    @property
    def listed(self) -> list[object]:
        """All that is known, as plain values in a fixed order."""
        return [self.required, *([name, *map(sorted, it)] for name, it in self._lists.items())]

    def lacks(self, package: str) -> bool:
        return self.required and package not in self

    def add(self, package: str, hashes: Iterable[str]) -> None:
        """Add one list, of ALGORITHM:DIGITS. An empty one says nothing."""
        listed = {text.lower() for text in hashes}
        for text in listed:
            algorithm, _, digits = text.partition(":")
            if len(digits) != _DIGITS.get(algorithm) or not re.fullmatch("[0-9a-f]+", digits):
                fix = f"Write it as ALGORITHM:DIGITS, with one of {', '.join(_DIGITS)}."
                raise UsageError("bad-hash", f"{text!r} is not a hash that woa checks", fix)
        if listed:
            self._lists.setdefault(package, []).append(listed)

    def may_allow(self, package: str, sha256: str | None) -> bool:
        """Whether a file is worth downloading, going by the hash that its index states."""
        return not sha256 or all(
            f"sha256:{sha256.lower()}" in listed or _algorithms(listed) != {"sha256"}
            for listed in self._lists.get(package, ())
        )

    def allows(self, package: str, digests: Iterable[str]) -> bool:
        return not any(listed.isdisjoint(digests) for listed in self._lists.get(package, ()))

    def allows_file(self, package: str, path: Path) -> bool:
        return package not in self or self.allows(package, digests_of(path))


def strong_hashes(hashes: Iterable[tuple[str, str]]) -> list[str]:
    return [f"{name.lower()}:{digits}" for name, digits in hashes if name.lower() in _DIGITS]


def digests_of(path: Path) -> list[str]:
    """A file's hash by every algorithm that may be asked for."""
    digests = [hashlib.new(name) for name in _DIGITS]
    with path.open("rb") as file:
        while piece := file.read(1 << 20):
            for digest in digests:
                digest.update(piece)
    return [f"{digest.name}:{digest.hexdigest()}" for digest in digests]


def wrong_hash(names: Iterable[str]) -> WoaError:
    return WoaError(
        "wrong-hash",
        f"none of the hashes that were given fits {', '.join(names)}",
        "If that is a file on this machine, delete it. If the hashes are right, the file has been "
        f"changed and is not to be trusted.\nOr: {FOR_ALL}",
    )


def _algorithms(listed: set[str]) -> set[str]:
    return {text.partition(":")[0] for text in listed}
