"""Writes a first recipe for the project in a folder."""

import re
from dataclasses import dataclass
from pathlib import Path

from woa.errors import UsageError
from woa.formats.toml import nearest
from woa.recipes.load import FILE_NAME
from woa.system.advice import about_path
from woa.system.files import write_file
from woa.system.text import read_text

# The files that show each builder. Of several builders, the first is taken.
_SIGNS = {
    "cmake": ("CMakeLists.txt",),
    "meson": ("meson.build",),
    "bazel": ("WORKSPACE", "WORKSPACE.bazel", "MODULE.bazel"),
    "autotools": ("configure.ac", "configure.in", "configure"),
    "make": ("GNUmakefile", "Makefile", "makefile"),
}
_START = """\
# 'woa build' builds this for Windows on Arm, and 'woa test' runs its tests.
# uses = ["../zlib"]  # recipes to build first

"""
_TABLES = {
    "cmake": '[cmake]\n# options = ["-DBUILD_SHARED_LIBS=ON"]\n',
    "meson": '[meson]\n# options = ["-Ddefault_library=static"]\n',
    "autotools": '[autotools]\n# options = ["--disable-static"]\n',
    "bazel": '[test]\ntargets = ["//..."]\n\n[bazel]\ntargets = ["//..."]\n',
    "make": '[toolchain]\n\n[build]\ncommands = [["make", "-j{jobs}"]]\n\n'
    '# [test]\n# commands = [["make", "check"]]\n',
}


@dataclass(frozen=True)
class NewRecipe:
    """The file that was written. `others` are further builders that the project has files for."""

    file: Path
    builder: str
    others: list[str]


def write_recipe(folder: Path, builder: str | None) -> NewRecipe:
    if not folder.is_dir():
        raise UsageError("not-a-folder", f"{folder} is not a folder", about_path(folder, "folder"))
    for path in folder.iterdir():
        if path.name.lower() == FILE_NAME:
            raise UsageError("recipe-exists", f"{path} is there already", "Edit it, or delete it.")
    found = _builders_in(folder)
    chosen = (builder or next(iter(found), "")).lower()
    if builder and chosen not in _TABLES:
        raise UsageError("bad-option", f"there is no builder {builder!r}", nearest(chosen, _TABLES))
    if chosen not in found:
        raise _nothing_found(folder, chosen)
    text = _START + _TABLES[chosen] + (_bazel_keys(folder) if chosen == "bazel" else "")
    write_file(folder / FILE_NAME, text)
    return NewRecipe(folder / FILE_NAME, chosen, [name for name in found if name != chosen])


def _builders_in(folder: Path) -> list[str]:
    return [name for name, files in _SIGNS.items() if any((folder / f).is_file() for f in files)]


def _bazel_keys(folder: Path) -> str:
    files = [folder / name for name in _SIGNS["bazel"] if (folder / name).is_file()]
    if any(re.search(r"(?m)^\s*(load|bazel_dep)\(", read_text(file)) for file in files):
        return "stub-rules = false  # The workspace fetches rules of its own.\n"
    return ""


def _nothing_found(folder: Path, builder: str) -> UsageError:
    names = _SIGNS.get(builder) or [files[0] for files in _SIGNS.values()]
    fix = f"Name the project's root, or write a {FILE_NAME} with [build] commands."
    below = [path for path in sorted(folder.glob("*/")) if _builders_in(path)]
    spelt = {path.name.lower(): path for path in folder.iterdir() if path.is_file()}
    if misspelt := [name for name in names if name.lower() in spelt]:
        fix = f"Rename {spelt[misspelt[0].lower()].name} to {misspelt[0]}."
    elif below:
        fix = f"Name the project's root, which may be {below[0]}."
    return UsageError("no-project", f"{folder} has no {' or '.join(names)}", fix)
