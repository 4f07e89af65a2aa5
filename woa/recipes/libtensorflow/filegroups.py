"""Prints the C++ files of some of TensorFlow's Bazel targets, one on each line.

CMake runs this as a script, without woa: filegroups.py TREE LABEL...
"""

import ast
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

# The calls that the lists use, with the values that they have outside Google and Fuchsia.
_MACROS = {
    "select": lambda choices: choices["//conditions:default"],
    "if_not_fuchsia": lambda files: files,
    "tf_google_mobile_srcs_no_runtime": list,
    "tf_google_mobile_srcs_only_runtime": list,
    "tf_platform_alias": lambda name: [f"//tensorflow/tsl/platform/default:{name}"],
}


def sources(tree: Path, label: str, package: str = "") -> Iterator[Path]:
    """The .cc files that a label stands for. What a rule generates is left out."""
    if label.startswith("//"):
        package, _, label = label[2:].partition(":")
    folder, name = tree / package, label.lstrip(":")
    rule = _rules(folder).get(name, {})
    if listing := rule.get("srcs") or rule.get("actual"):
        names = {**_MACROS, "glob": lambda *args, **keys: _glob(folder, *args, **keys)}
        labels = eval(compile(ast.Expression(listing), folder / "BUILD", "eval"), names)
        for inner in [labels] if isinstance(labels, str) else labels:
            yield from sources(tree, inner, package)
    elif name.endswith(".cc"):
        yield folder / name


@cache
def _rules(folder: Path) -> dict[str, dict[str | None, ast.expr]]:
    """The attributes of each rule in a BUILD file, whose syntax is a subset of Python's."""
    rules = {}
    for node in ast.walk(ast.parse((folder / "BUILD").read_bytes())):
        attributes = {it.arg: it.value for it in getattr(node, "keywords", [])}
        if isinstance(name := attributes.get("name"), ast.Constant):
            rules[str(name.value)] = attributes
    return rules


def _glob(folder: Path, include: Sequence[str], exclude: Sequence[str] = ()) -> list[str]:
    def matches(patterns: Sequence[str]) -> set[Path]:
        return {path.relative_to(folder) for it in patterns for path in folder.glob(it)}

    return sorted(
        path.as_posix()
        for path in matches(include) - matches(exclude)
        # A folder with a BUILD file of its own is another package.
        if not any((folder / parent / "BUILD").is_file() for parent in path.parents[:-1])
    )


if __name__ == "__main__":
    root = Path(sys.argv[1])
    for file in sorted({file for label in sys.argv[2:] for file in sources(root, label)}):
        print(file.relative_to(root).as_posix())
