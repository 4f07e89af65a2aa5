"""The version of the Bazel that builds a project."""

from woa.errors import UsageError
from woa.recipes.toolset import Toolset
from woa.system.versions import Version, dotted, numbers


def bazel_version(toolset: Toolset) -> Version:
    """The version. An unstamped Bazel counts as 4.2, which Debian's and the fork's are."""
    return numbers(toolset.tools["bazel"].version) or (4, 2)


def bazel_major(toolset: Toolset) -> int:
    return bazel_version(toolset)[0]


def takes_rc_file(toolset: Toolset) -> bool:
    """Whether --bazelrc adds to the tree's .bazelrc. Before 0.18 it takes that file's place."""
    return bazel_version(toolset) >= (0, 18)


def require_bazel(toolset: Toolset, first: Version, what: str, instead: str) -> None:
    if (version := bazel_version(toolset)) < first:
        raise UsageError(
            "bazel-too-old",
            f"{what} needs Bazel {dotted(first)} or later, and this build has {dotted(version)}",
            f"Set tools.bazel.version to a later one, if the project allows. Or {instead}.",
        )
