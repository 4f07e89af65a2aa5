"""The source trees that are there already: their line endings, and what they ask for."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from woa.doctor.scope import Scope
from woa.errors import Finding
from woa.system.advice import about_path
from woa.system.quoting import join

# Files that bash and patch read, where projects keep them. Looking everywhere would take seconds.
_READ_BY_UNIX_TOOLS = ("configure", "*.sh", "third_party/*.patch", "third_party/*/*.patch")
_MOST_FILES = 200


def check(scope: Scope) -> Iterator[Finding]:
    project = scope.project
    if not scope.stages:
        return
    for name in project.workspace.sources:
        tree, users = Path(project.workspace.tree_of(name)), project.workspace.users_tree(name)
        if users and not tree.is_dir():
            fix = about_path(tree, "folder")
            yield Finding("source-missing", "error", f"{tree} is not a folder", fix)
        elif users and scope.compiles:
            yield from _line_endings(scope, tree)
    # woa's own tree may be about to move to another commit, and is checked once it has.
    settled = project.workspace.users_tree(project.recipe.main_source) or not scope.sources_pending
    if scope.builds and settled:
        yield from project.builder.check_tree(scope.tool_versions)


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
