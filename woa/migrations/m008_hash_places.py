"""The first release recorded an unpinned download's hash without the places that it came from."""

from collections.abc import Mapping
from typing import Any


def migrated(record: Mapping[str, Any]) -> dict[str, Any]:
    """The record with no places, as a bundle's hash has today."""
    return {"places": {}, **record}
