"""The first release keyed a recipe's venv on a repr. Making the venv again can cost hours."""

from collections.abc import Mapping
from typing import Any


def text_of(python: Mapping[str, Any]) -> str:
    """The [python] table as that release spelled it. This text must never change."""
    compiled = ", ".join(
        f"{name!r}: Compiled(requirement={entry['requirement']!r}, check={entry['check']!r})"
        for name, entry in python["compiled"].items()
    )
    return (
        f"Python(version={python['version']!r}, requirements={python['requirements']!r}, "
        f"no_deps={python['no_deps']!r}, compiled={{{compiled}}})"
    )
