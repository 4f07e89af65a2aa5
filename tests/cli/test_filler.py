"""No message of woa's is filler."""

import ast
import re

from tests.support.cli import ROOT

FILLER = re.compile(
    r"(Check (the|its) (path|device|permissions)\b.*|Put that right.*|Mend that.*|Try again\."
    r"|Run this again\.|Do without it\.|Correct (it|that line|[\w.{}\[\]-]+)\.|.*\bdocs/\w+\.md.*)",
    re.DOTALL,
)


def texts(source):
    """Each string of a module but its docstrings, with {} for what an f-string fills in."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.JoinedStr):
            yield "".join(it.value if isinstance(it, ast.Constant) else "{}" for it in node.values)
        elif isinstance(node, ast.Constant) and node not in docstrings:
            yield str(node.value)


def filler_in(source):
    return [text for text in texts(source) if FILLER.fullmatch(text)]


def test_no_fix_is_filler_or_names_a_page_that_is_not_installed():
    assert len(filler_in('E("Check the path.", f"Correct {key}.", "See docs/a.md", "Ask.")')) == 3
    found = {path: filler_in(path.read_bytes()) for path in (ROOT / "woa").rglob("*.py")}
    assert {path: filler for path, filler in found.items() if filler} == {}
