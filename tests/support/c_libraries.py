"""What is asked of each built-in recipe that makes a DLL with a C API."""

import re

import pefile

from tests.support.cache import call
from tests.support.cli import woa


def declared_functions(out, folder, names):
    """The functions that an output's headers import, of those that the pattern `names` matches."""
    text = woa("cc", "-E", "-P", "-I", out / "include", _with_all_headers(out, folder)).out
    return set(re.findall(rf"dllimport[^;{{]*?\b({names})\s*\((?!\s*\*)", text))


def exported_names(dll):
    with pefile.PE(dll) as image:
        return {symbol.name.decode() for symbol in image.DIRECTORY_ENTRY_EXPORT.symbols}


def check_msvcs_library(out, folder, library, version_function):
    """A program that lld-link makes with the library gets version 2 from the DLL."""
    source = _with_all_headers(
        out, folder, f"int start(void) {{ return *{version_function}(); }}\n"
    )
    woa("cc", "-c", "-I", out / "include", source, "-o", folder / "api.obj")
    link = ["/entry:start", "/subsystem:console", "/machine:arm64", f"/out:{out}/bin/api.exe"]
    call("lld-link-19", *link, folder / "api.obj", out / "lib" / library)
    woa("run", out / "bin/api.exe", code=ord("2"))
    (out / "bin/api.exe").unlink()


def check_the_tests(recipe, *options):
    report = woa("test", recipe, "--json", *options).json
    print(report["cases"])
    assert report["cases"]["passed"] >= 250
    assert report["cases"]["failed"] == 0
    smoke = woa("test", recipe, "--smoke", "--json", *options).json
    assert [(test["label"], test["status"]) for test in smoke["tests"]] == [("smoke", "passed")]


def _with_all_headers(out, folder, code=""):
    headers = sorted(path.relative_to(out / "include") for path in out.rglob("*.h"))
    source = folder / "api.c"
    source.write_text("".join(f'#include "{header.as_posix()}"\n' for header in headers) + code)
    return source
