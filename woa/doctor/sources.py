"""The source trees that are there already: the Bazel that they ask for, and their line endings."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from woa.doctor.scope import Scope
from woa.errors import Finding, UsageError
from woa.formats.bazelversion import read_bazelversion
from woa.system.quoting import join
from woa.system.text import read_text
from woa.system.versions import Version, dotted, numbers

# Files that bash and patch read, where projects keep them. Looking everywhere would take seconds.
_READ_BY_UNIX_TOOLS = ("configure", "*.sh", "third_party/*.patch", "third_party/*/*.patch")
_MOST_FILES = 200


def check(scope: Scope) -> Iterator[Finding]:
    setup = scope.setup
    for name in setup.sources if scope.stages else ():
        tree, users = Path(setup.tree_of(name)), setup.users_tree(name)
        if users and not tree.is_dir():
            yield Finding("source-missing", "error", f"{tree} is not a folder", "Check the path.")
        elif users and scope.compiles:
            yield from _line_endings(scope, tree)
    # woa's own tree may be about to move to another commit, and is checked once it has.
    settled = setup.users_tree(setup.recipe.main_source) or not scope.sources_pending
    if scope.builds and scope.runs_bazel and settled:
        yield from _bazel_version(scope, Path(setup.tree))


def _line_endings(scope: Scope, tree: Path) -> Iterator[Finding]:
    files = (path for pattern in _READ_BY_UNIX_TOOLS for path in sorted(tree.glob(pattern)))
    texts = {path: _start_of(path) for path in islice(files, _MOST_FILES)}
    # A patch may hold a few CRs on purpose. One that was converted has them on its first line.
    converted = [path for path, text in texts.items() if re.match(rb"[^\n]*\r\n", text)]
    if converted:
        fresh = tree.with_name(f"{tree.name}-lf")
        clone = ["git", "clone", "-c", "core.autocrlf=false", "-c", "core.eol=lf", tree, fresh]
        yield Finding(
            "patch-crlf",
            "error" if any(path.suffix == ".patch" for path in converted) else "warning",
            f"{converted[0]} has CRLF line endings, which bash and patch cannot read. "
            "Git's core.autocrlf does that to a whole checkout",
            "Commit your edits, and build from a copy with LF endings:\n"
            + join(map(str, clone), scope.host.shell),
        )


def _start_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(4096)
    except OSError:
        return b""


def _text_of(path: Path) -> str:
    try:
        return read_text(path)
    except UsageError:
        return ""


def _bazel_version(scope: Scope, tree: Path) -> Iterator[Finding]:
    have = numbers(scope.tool_versions.get("bazel") or "")
    if not have:
        return
    named: Version = ()
    with suppress(UsageError):
        named = numbers(read_bazelversion(tree / ".bazelversion").release)
    script = _text_of(tree / "configure.py")
    bounds = dict(re.findall(r"""^_\w*(MIN|MAX)_BAZEL_VERSION = ['"]([0-9.]+)""", script, re.M))
    low, high = numbers(bounds.get("MIN", "")), numbers(bounds.get("MAX", ""))
    # A Bazel that woa builds has no version stamp, so scripts let it pass; only its series counts.
    stamped = not scope.setup.recipe.bazel_from_source.source
    if stamped and (have < low or (high and have > high)):
        stops, asks = True, f"configure.py takes {dotted(low)} to {dotted(high) or 'any later'}"
    elif named and (have[0] != named[0] or (stamped and have < named)):
        stops, asks = have[0] < named[0], f".bazelversion names {dotted(named)}"
    else:
        return
    fix = "Check out a revision that suits this Bazel."
    if stamped:
        fix = (
            "Use that version, with a pin or a path of your own if woa has no pin of it:\n"
            f'[tools.bazel]\nversion = "{dotted(named or low)}"\nprogram = ""'
        )
    message = f"Bazel is {dotted(have)}, but in {tree}, {asks}"
    yield Finding("wrong-bazel-version", "error" if stops else "warning", message, fix)
