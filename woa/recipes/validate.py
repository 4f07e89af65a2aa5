"""What the types alone cannot say about a recipe."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PureWindowsPath

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import parse_sdist_filename

from woa.errors import UsageError
from woa.formats.toml import nearest
from woa.recipes.model import Recipe, Source
from woa.recipes.names import StageName
from woa.recipes.templates import (
    BUILT_IN_NAMES,
    TOOLCHAIN_NAMES,
    names_in,
    split_folder,
    templates_of,
)

_FOLDER_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9._-]{0,63}")
_FULL_ID = re.compile(r"[0-9a-f]{40}", re.IGNORECASE)
_SHA256 = re.compile(r"[0-9a-f]{64}")
_DEBIAN_NAME = re.compile(r"[a-z0-9][a-z0-9+.-]{1,62}")
_BUILDER_KEYS = {"bazel": "bazel.targets", "build": "build.commands"}
_Problem = tuple[str, str]


def validate(recipe: Recipe, file: Path) -> None:
    for message, fix in _problems(recipe):
        raise UsageError("bad-recipe", f"{file}: {message}", fix)


def _problems(recipe: Recipe) -> Iterator[_Problem]:
    for name in (recipe.name, *recipe.sources):
        if not _FOLDER_NAME.fullmatch(name):
            yield f"{name!r} cannot name a folder", "Use up to 64 ASCII letters, digits, - _ or ."
    yield from _build_problems(recipe)
    for name, source in recipe.sources.items():
        yield from _source_problems(f"sources.{name}", source)
    if fork := recipe.bazel_from_source.source:
        yield from _unknown("bazel-from-source.source", [fork], recipe.sources)
        yield from _unknown("bazel-from-source.tools", recipe.bazel_from_source.tools, recipe.tools)
    if recipe.python.version and "python" not in recipe.tools:
        yield "python.version needs tools.python", "Add [tools.python] with a path or a version."
    if recipe.test.install_wheel and not recipe.python.version:
        yield "test.install-wheel needs a venv", "Set python.version, or leave the key out."
    if recipe.configure.lock.file and not re.fullmatch(r"3\.\d+", recipe.configure.lock.python):
        yield "configure.lock.python is not a version of Python", 'Write it like "3.13".'
    yield from _stage_problems(recipe)
    yield from _specifier_problems(recipe)
    yield from _placeholder_problems(recipe)


def _build_problems(recipe: Recipe) -> Iterator[_Problem]:
    bazel, build = recipe.bazel, recipe.build
    if not recipe.builders:
        yield (
            "bazel.targets is missing, and there is no table that chooses another builder",
            "Say what to build: [cmake], [meson], [autotools], [make], [cargo], "
            '[bazel] targets = ["//..."], or [build] commands = [["sh", "build.sh"]]',
        )
    if len(recipe.builders) > 1:
        both = " and ".join(_BUILDER_KEYS.get(name, f"[{name}]") for name in recipe.builders)
        yield f"there are both {both}", "Keep one. Set an inherited list to []."
    if recipe.uses_woas_compiler and not (bazel.targets or recipe.target.startswith("windows")):
        fix = 'Add [toolchain] flavour = "own" to use this machine\'s compiler.'
        yield f"woa has no compiler for the target {recipe.target}", fix
    if not all(recipe.test.commands):
        yield "test.commands holds an empty command", 'Write it like [["make", "check"]].'
    if recipe.test.commands and not build.commands:
        yield "test.commands goes with build.commands", "Remove it."
    if not all(build.commands):
        yield "build.commands holds an empty command", 'Write it like [["make", "all"]].'
    if recipe.builders != ["build"] and (build.folder or build.log):
        yield "build.folder and build.log go with build.commands", "Remove them."
    if recipe.test.targets and not (bazel.targets or recipe.cmake):
        yield (
            "test.targets needs bazel.targets or [cmake]",
            "Remove it. [build] takes test.commands, and the other builders find their own tests.",
        )
    if recipe.test.timeout < 0:
        yield "test.timeout is negative", "Give seconds, or leave it out."
    if recipe.test.profile and build.commands:
        yield "[build] has no profiles", "Remove test.profile, and give the commands their flags."
    if table := recipe.cmake or recipe.meson or recipe.make:
        key, (source, inside) = f"{recipe.builders[0]}.folder", split_folder(table.folder)
        yield from _unknown(key, [source] if source else [], recipe.sources)
        if _leaves_its_root(inside) or (source and recipe.make):
            fix = "Give a path from the main source's root, or make that folder the source's path."
            yield f"{key} is not inside the tree", fix
    for name, edit in recipe.edits.items():
        if edit.add and not edit.file:
            yield f"edits.{name}.file is missing", "Name the file to edit."
        if edit.add and edit.each and "{}" not in edit.add:
            yield f"edits.{name}.add has no {{}}", "Put {} where each value goes."


def _leaves_its_root(folder: str) -> bool:
    path = PureWindowsPath(folder)
    return bool(path.anchor) or ".." in path.parts


def _stage_problems(recipe: Recipe) -> Iterator[_Problem]:
    """A stage cannot be removed while the stages after it count on what it makes."""
    fetched = any(source.hosts and not source.path for source in recipe.sources.values())
    needed: list[tuple[StageName, object, str, str]] = [
        ("sources", fetched, "the source trees", "give each source a path"),
        ("bazel", recipe.bazel_from_source.source, "Bazel", 'set bazel-from-source.source = ""'),
        ("python", recipe.python.version, "the venv", 'set python.version = ""'),
        ("uses", recipe.uses, "the used libraries", "set uses = []"),
        ("configure", recipe.build_system, "the build folder", "build with [build]"),
    ]
    for stage, is_needed, product, other_way in needed:
        if is_needed and recipe.hosts_of("build") and not recipe.hosts_of(stage):
            fix = f"Take that line out, or {other_way}."
            yield f"stages.{stage} is [], so nothing makes {product}", fix


def _source_problems(key: str, source: Source) -> Iterator[_Problem]:
    if sum(map(bool, (source.url, source.archive, source.path, source.copy))) > 1:
        yield f"{key} has more than one of url, archive, path and copy", "Keep one."
    yield from _archive_problems(key, source)
    yield from _debian_problems(key, source)
    if source.commit and source.branch:
        yield f"{key} has both a commit and a branch", "Keep one."
    upstream = [patch.commit for patch in source.series if patch.commit]
    if source.url and not (source.commit or source.branch or upstream):
        yield f"{key} has a url but no commit", "Add a commit, or a branch (a tag will do)."
    for commit in filter(None, (source.commit, *upstream)):
        if not _FULL_ID.fullmatch(commit):
            yield f"{key}: {commit!r} is not a commit id", "Give all 40 digits, or use branch."
    for url in source.downloads:
        if not re.match(r"https?://\S", url):
            yield f"{key}.downloads: {url!r} is not a URL", "Start it with https:// or http://."
    for patch in source.series:
        if bool(patch.file) == bool(patch.commit):
            yield f"{key}.patches: each entry needs a file or a commit", "Give one of the two."
        if patch.commit and not (patch.url or source.url):
            yield f"{key}.patches: commit {patch.commit} has no url", "Add its repository's url."


def _archive_problems(key: str, source: Source) -> Iterator[_Problem]:
    how = "Take it from the project's site, or from sha256sum (Get-FileHash in PowerShell)."
    if source.sha256 and not source.archive:
        yield f"{key}.sha256 goes with archive", "Remove it, or name the archive."
    if source.sha256 and not _SHA256.fullmatch(source.sha256):
        yield f"{key}.sha256 is not 64 hexadecimal digits", how
    if source.archive and (source.commit or source.branch):
        yield f"{key} has an archive and a commit or branch", "Remove the commit or branch."
    if source.archive.startswith("pypi:") and not _is_sdist(source.sdist):
        fix = 'Write it like "pypi:NAME-VERSION.tar.gz".'
        yield f"{key}.archive is not the name of a source archive", fix
    if source.archive_is_url and not re.match(r"https?://\S|pypi:", source.archive):
        yield f"{key}.archive is neither a file nor a web address", "Give a path, or https://..."
    if source.archive_is_url and not source.sha256:
        yield f"{key}.archive is a URL, so it needs a sha256", how


def _is_sdist(name: str) -> bool:
    try:
        parse_sdist_filename(name)
    except ValueError:
        return False
    return bool(re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,99}", name))


def _debian_problems(key: str, source: Source) -> Iterator[_Problem]:
    if not (debian := source.debian):
        return
    if source.path or source.copy:
        yield f"{key}.debian does not go with path or copy", "Keep one."
    for name, word in (("package", debian.package), ("suite", debian.suite)):
        if not _DEBIAN_NAME.fullmatch(word):
            fix = 'Write it like { package = "zlib", suite = "trixie", sha256 = "..." }.'
            yield f"{key}.debian.{name} cannot be {word!r}", fix
    if not _SHA256.fullmatch(debian.sha256):
        fix = "Take the hash of the .orig tarball from the package's .dsc file."
        yield f"{key}.debian.sha256 is not 64 hexadecimal digits", fix


def _specifier_problems(recipe: Recipe) -> Iterator[_Problem]:
    requirements = {
        "python.requirements": recipe.python.requirements,
        "python.no-deps": recipe.python.no_deps,
        "python.optional": recipe.python.optional,
        "test.requirements": recipe.test.requirements,
        "python.compiled": [entry.requirement for entry in recipe.python.compiled.values()],
        "wheel.require": recipe.wheel.require,
    }
    for key, texts in requirements.items():
        for text in texts:
            try:
                Requirement(text)
            except InvalidRequirement:
                yield f"{key}: {text!r} is not a requirement", 'Write it like "numpy<2".'
    for name, tool in recipe.tools.items():
        try:
            SpecifierSet(tool.accept)
        except InvalidSpecifier:
            yield f"tools.{name}.accept is not a range of versions", 'Write it like ">=4.2,<5".'


def _placeholder_problems(recipe: Recipe) -> Iterator[_Problem]:
    known = {*BUILT_IN_NAMES, *recipe.tools, *(f"source.{name}" for name in recipe.sources)}
    for name in known.intersection(recipe.vars):
        yield f"vars.{name} hides woa's own {{{name}}}", "Give the variable another name."
    if recipe.uses_woas_compiler and not recipe.bazel.targets:
        known |= TOOLCHAIN_NAMES
    if recipe.uses:
        known.add("uses")
    if recipe.build.commands or recipe.make:
        known.add("prefix")
    for name, text in recipe.vars.items():
        yield from _unknown(f"vars.{name}", names_in(text), known)
        known.add(name)
    for place, text in templates_of(recipe):
        yield from _unknown(place, names_in(text), known, " For a brace, write it twice.")
        if "\0" in text:
            yield f"{place} holds a NUL character", "Remove it."
    for index, (name, tool) in enumerate(recipe.tools.items()):
        if tool.path.startswith("{"):
            earlier = list(recipe.tools)[:index]
            yield from _unknown(f"tools.{name}.path", names_in(tool.path), earlier)
    for name in (*recipe.env, *recipe.configure.env):
        if not re.fullmatch(r"[^\s=\0]+", name):
            yield f"env: {name!r} cannot name a variable", "Leave out spaces and '='."


def _unknown(
    key: str, names: Iterable[str], known: Iterable[str], hint: str = ""
) -> Iterator[_Problem]:
    for name in names:
        if name in TOOLCHAIN_NAMES and name not in known:
            fix = "Add a [toolchain] table. It goes with any builder but Bazel."
            yield f"{key} names {name!r}, but the recipe does not take woa's compiler", fix
        elif name not in known:
            yield f"{key} names {name!r}, which is not defined", nearest(name, known) + hint
