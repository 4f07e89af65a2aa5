"""Autotools projects that others wrote, from Debian's tarballs, by the recipes in recipes/.

docs/verified.md gives the counts that are asserted here.
"""

from collections import Counter
from pathlib import Path

import pytest

from tests.support.cli import woa
from tests.support.recordings import statuses
from woa.formats.pe import exports_of, imports_of

pytestmark = pytest.mark.long
UNKNOWN_CHUNKS = ("IDAT", "discard", "if-safe", "sAPI", "sTER", "save", "vpAg")
# The other 22 are exhaustive.
QUICK_PNG_TESTS = [
    *("tests/pngtest-all", "tests/pngimage-quick", "tests/pngvalid-standard"),
    *(f"tests/pngunknown-{kind}" for kind in UNKNOWN_CHUNKS),
]


def results(recipe):
    return statuses(woa("test", recipe, "--json").json)


def exported(dll):
    return {export.name for export in exports_of(Path("dist/bin", dll))}


def test_libffi_calls_and_makes_closures(fetch):
    fetch("libffi")
    woa("build", "libffi")
    # The version script hides the second.
    assert exported("libffi-8.dll") & {"ffi_call", "ffi_prep_cif_core"} == {"ffi_call"}
    report = woa("test", "libffi", "--json", code=1).json
    passed = [name for name, status in statuses(report).items() if status == "passed"]
    assert Counter(Path(name).parent.name for name in passed) == {
        "libffi.call": 60,
        "libffi.closures": 97,
    }
    # These throw through libffi's assembly, which has no unwind data for Windows.
    others = [test for test in report["tests"] if test["label"] not in passed]
    assert {Path(test["label"]).name for test in others} == {
        "unwindtest.cc",
        "unwindtest_ffi_call.cc",
    }
    assert all("STATUS_BAD_FUNCTION_TABLE" in Path(test["log"]).read_text() for test in others)
    assert not report["problem"]


def test_libpng_as_a_dll_on_zlib(fetch):
    fetch("zlib", "libpng1.6")
    with open("libpng-autotools/woa.toml", "a") as recipe:
        recipe.write(f'[test]\nflags = ["TESTS={" ".join(QUICK_PNG_TESTS)}"]\n')
    woa("build", "libpng-autotools")
    assert {name.partition("_")[0] for name in exported("libpng16-16.dll")} == {"png"}
    assert "libpng16-16.dll" in imports_of(Path("dist/bin/pngfix.exe"))
    assert results("libpng-autotools") == dict.fromkeys(QUICK_PNG_TESTS, "passed")


def test_xz(fetch):
    fetch("xz-utils")
    woa("build", "xz")
    assert "liblzma-5.dll" in imports_of(Path("dist/bin/xz.exe"))
    assert Counter(results("xz").values()) == {"passed": 18}
