"""Lets a Python module be imported without a package that it imports at its top."""

import ast
import codecs
from collections.abc import Collection


def with_optional_imports(source: bytes, packages: Collection[str]) -> bytes:
    """The module, with `try` around each top-level import from these packages.

    Raises SyntaxError if it is not Python.
    """
    # Python 3 needs no BOM, and one would end up inside the first line's `try`.
    lines = source.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)
    newline = b"\r\n" if b"\r\n" in source else b"\n"
    for statement in reversed(ast.parse(source).body):
        if statement.col_offset == 0 and _imports_from(statement, packages):
            span = slice(statement.lineno - 1, statement.end_lineno)
            body = [b"    " + line.rstrip(b"\r\n") for line in lines[span]]
            guarded = [b"try:", *body, b"except ImportError:", b"    pass"]
            lines[span] = [line + newline for line in guarded]
    return b"".join(lines)


def _imports_from(statement: ast.stmt, packages: Collection[str]) -> bool:
    names = []
    if isinstance(statement, ast.Import):
        names = [alias.name for alias in statement.names]
    elif isinstance(statement, ast.ImportFrom) and statement.level == 0:
        names = [statement.module or ""]
    return bool(names) and all(name.partition(".")[0] in packages for name in names)
