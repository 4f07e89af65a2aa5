"""Whether a pure wheel can do without the extensions that only one Python loads."""

import ast
import warnings
from collections.abc import Iterator
from contextlib import suppress

from woa.errors import Finding
from woa.formats.zip.content import Content
from woa.formats.zip.reader import DamagedZip
from woa.wheels.binary import Binary, first_few
from woa.wheels.wheel import Wheel

_LARGEST_SOURCE = 1 << 20


def optional_findings(wheel: Wheel, extensions: list[Binary]) -> Iterator[Finding]:
    """One warning for those with no NAME.py, which no module beside them imports in a `try`."""
    modules = {one: (one.folder, one.file.partition(".")[0]) for one in extensions}
    spared = set(_spared(wheel, set(modules.values()))) if modules else set()
    if alone := [one.name for one, module in modules.items() if module not in spared]:
        yield Finding(
            "optional-extension",
            "warning",
            f"the wheel is tagged any, but only the Python in its name loads {first_few(alone)}",
            "No harm, if the package works without it. If not, build a wheel for each platform.",
        )


def _spared(wheel: Wheel, modules: set[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    folders = {folder for folder, _ in modules}
    for member in wheel:
        folder, _, file = member.name.rpartition("/")
        if folder not in folders or not file.endswith(".py"):
            continue
        yield folder, file.removesuffix(".py")
        if member.size <= _LARGEST_SOURCE:
            # A damaged member has a finding of its own.
            with suppress(DamagedZip, SyntaxError, ValueError, RecursionError, MemoryError):
                source = b"".join(Content(wheel, member).pieces())
                if any(name.encode() in source for at, name in modules if at == folder):
                    yield from ((folder, name) for name in _tried_imports(source))


def _tried_imports(source: bytes) -> Iterator[str]:
    """The last part of each name that is imported inside a `try` with a handler."""
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(source)
    blocks = (node for node in ast.walk(tree) if isinstance(node, ast.Try) and node.handlers)
    for statement in (statement for block in blocks for statement in block.body):
        for node in ast.walk(statement):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", None) or "", *(one.name for one in node.names)]
                yield from (name.rpartition(".")[2] for name in names)
