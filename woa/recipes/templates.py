"""The syntax of `{name}` in a recipe's text."""

import dataclasses
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from pathlib import PurePath

from woa.errors import UsageError
from woa.formats.toml import canonical_key
from woa.recipes.model import Recipe
from woa.system.cpu import FEATURES

# What follows a path's placeholder is joined to it, and so takes the host's separators.
_PLACEHOLDER = re.compile(
    r"\{\{|\}\}"
    r"|\{(?P<name>source\.[\w.-]+|[A-Za-z][\w-]*)(?P<style>:/|:sh)?\}"
    r"(?P<rest>(?:/[^\s/;:,\"'{}]+)*)"
    rf"|\{{(?P<feature>{'|'.join(FEATURES)})\?(?P<yes>[^{{}}|]*)\|?(?P<no>[^{{}}]*)\}}"
)
BUILT_IN_NAMES = frozenset(
    {"home", "work", "tree", "temp", "wheels", "jobs", "vc", "interpreter", "venv", "site-packages"}
    | {"bazel-tools", "compute-capabilities", *FEATURES}
)
# These came later, so a recipe's own tool or variable of such a name wins.
TOOLCHAIN_NAMES = frozenset(
    {"cc", "cxx", "ar", "ranlib", "strip", "windres", "cmake-toolchain", "meson-cross-file"}
)
_FILLED = (
    "env",
    "bazel_from_source",
    "configure",
    "edits",
    "bazel",
    "cmake",
    "meson",
    "autotools",
    "cargo",
    "make",
    "build",
    "install",
    "package",
    "test",
)
_NOT_FILLED = (
    *("bazel.rc", "bazel.sdk", "bazel.version-file", "test.smoke", "test.requirements"),
    *("cmake.folder", "cmake.preset", "meson.folder"),
    *("make.folder", "make.install-target", "make.test-target"),
)
_MOST_CHARACTERS = 4 << 20

Value = str | PurePath | Callable[[], str | PurePath]
Values = Mapping[str, Value]


class MissingPlaceholder(KeyError):
    """The text names something that this host, or this stage, does not have."""


def split_folder(folder: str) -> tuple[str, str]:
    """The source that a builder's `folder` starts with, if it names one, and the path inside."""
    path = folder.replace("\\", "/")
    named = re.fullmatch(r"\{source\.([^{}]+)\}(?:/(.*))?", path)
    return (named[1], named[2] or "") if named else ("", path)


def names_in(text: str) -> list[str]:
    names = (match["name"] or match["feature"] for match in _PLACEHOLDER.finditer(text))
    return list(filter(None, names))


def fill(text: str, values: Values) -> str:
    """Replace each placeholder by its value, which is not searched for more."""
    size = 0

    def value_of(match: re.Match[str]) -> str:
        nonlocal size
        name = match["name"] or match["feature"]
        if name is None:
            return match[0][0]
        if name not in values:
            raise MissingPlaceholder(name)
        found = values[name]
        value = found() if callable(found) else found
        if match["feature"]:
            return match["yes"] if value else match["no"]
        if isinstance(value, str):
            whole = value + match["rest"]
        else:
            path = value / match["rest"].lstrip("/")
            whole = path.as_posix() if match["style"] else str(path)
        size = within_limit(size + len(whole))
        return shlex.quote(whole) if match["style"] == ":sh" else whole

    return _PLACEHOLDER.sub(value_of, text)


def within_limit(size: int) -> int:
    """The size of filled-in text, unless that is more than any command could take."""
    if size > _MOST_CHARACTERS:
        raise UsageError(
            "too-large",
            f"the recipe's placeholders give more than {_MOST_CHARACTERS >> 20} MiB of text",
            "Look under [vars] for values that repeat one another.",
        )
    return size


def templates_of(recipe: Recipe) -> Iterator[tuple[str, str]]:
    """Each text outside `[vars]` and `[tools]` that may hold placeholders, with its key."""
    for key in _FILLED:
        yield from _texts(canonical_key(key), getattr(recipe, key))


def _texts(key: str, value: object) -> Iterator[tuple[str, str]]:
    if dataclasses.is_dataclass(value):
        fields = dataclasses.fields(value)
        value = {canonical_key(field.name): getattr(value, field.name) for field in fields}
    if isinstance(value, dict):
        for name, item in value.items():
            if key == "configure.links":
                yield key, name
            yield from _texts(f"{key}.{name}", item)
    elif isinstance(value, tuple):
        for item in value:
            yield from _texts(key, item)
    elif isinstance(value, str) and key not in _NOT_FILLED:
        yield key, value


def names_under_work(recipe: Recipe) -> set[str]:
    """The entries of its workspace that a recipe names, as in {work}/build."""
    texts = [*recipe.vars.values(), *(text for _, text in templates_of(recipe))]
    named = {name for text in texts for name in re.findall(r"\{work[:/sh]*\}/([\w.+-]+)", text)}
    return named - {".", "..", "src", "trees"}
