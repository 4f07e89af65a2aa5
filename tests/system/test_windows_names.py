import pytest

from woa.system.windows_names import is_reserved

RESERVED = [
    "a:b",
    "a/b?",
    "a\\b",
    "a\tb",
    "a\n",
    "a.",
    "a /b",
    "...",
    "..",
    "NUL",
    "a/Aux.c",
    "con .txt",
]
RESERVED += ["com1/a", "LPT²", "conin$", "./aux"]
ALLOWED = ["a", "a/b.c", ".a", "a b", "auxv.h", "a.aux", "com0", "com10", "a/./b", "./a", "a/", "é"]


@pytest.mark.parametrize("path", RESERVED + ALLOWED)
def test_names(path):
    assert is_reserved(path) == (path in RESERVED)
