"""The names of tests."""

import re

_BAZEL_LABEL = re.compile(r"(@[^/\s]*)?//\S.*")


def is_bazel_label(name: str) -> bool:
    """Whether it names one Bazel target, and not a pattern of them."""
    return bool(_BAZEL_LABEL.fullmatch(name)) and not name.endswith("...")


def canonical_label(name: str) -> str:
    """The one spelling of a Bazel label. Any other name stays as it is.

    Bazel spells the main repository in three ways, and people leave out a repeated name.
    """
    if not _BAZEL_LABEL.fullmatch(name):
        return name
    name = re.sub(r"^@{1,2}//", "//", name)
    return name if ":" in name else f"{name}:{name.rpartition('/')[2]}"
