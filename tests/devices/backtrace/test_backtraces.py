"""A crash names its place."""

import hashlib
import re
from pathlib import Path

import pytest

from tests.support.cache import SHARED_HOME, ZIG_CACHE, cached
from tests.support.cli import woa

pytestmark = pytest.mark.slow

LIBRARY, PROGRAM = (Path(__file__).with_name(name) for name in ("library.c", "crashes.cc"))


def built(*options):
    def build(folder):
        how = {"cwd": folder, "env": {"WOA_HOME": SHARED_HOME, "ZIG_GLOBAL_CACHE_DIR": ZIG_CACHE}}
        woa("cc", *options, "-shared", LIBRARY, "-o", "library.dll", **how)
        woa("c++", *options, PROGRAM, "library.dll", "-o", "crashes.exe", **how)

    digest = hashlib.sha256(LIBRARY.read_bytes() + PROGRAM.read_bytes()).hexdigest()[:8]
    return cached(f"crashes{''.join(options)}-{digest}", build) / "crashes.exe"


def line_of(source, comment):
    lines = source.read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"// {comment}"))
    return f"{source.name}:{number}"


def crash(way, code, options=("-g",), **how):
    """What woa says, without the sources' folder, which the cache may have from elsewhere."""
    said = woa("run", built(*options), way, code=code, timeout=300, **how).err
    return re.sub(r" at .*/", " at ", said)


def frames(said):
    return re.findall(r"(?m)^  #\d+ (.*)", said)


def test_module_function_file_and_line(each_device):
    said = crash("library", 5)
    place = f"library.dll!store at {line_of(LIBRARY, 'stores')}"
    assert f"STATUS_ACCESS_VIOLATION) on address 0x10 in {place}\n" in said
    assert frames(said)[:3] == [
        place,
        f"library.dll!in_library at {line_of(LIBRARY, 'calls store')}",
        f"crashes.exe!ways::library() at {line_of(PROGRAM, 'calls the library')}",
    ]
    assert "kernel32.dll!BaseThreadInitThunk" in frames(said)


def test_without_g_there_are_functions(emulator):
    assert frames(crash("library", 5, ["-O0"]))[:3] == [
        "library.dll!store",
        "library.dll!in_library",
        "crashes.exe!ways::library()",
    ]


def test_a_stripped_binary_has_its_exports_and_offsets(emulator):
    first, second, third, *_ = frames(crash("library", 5, ["-s"]))
    assert re.fullmatch(r"library.dll\+0x\w+ crashes.exe\+0x\w+", f"{first} {third}")
    assert second == "library.dll!in_library"


@pytest.mark.parametrize(
    ("way", "code", "function", "comment"),
    [
        ("assertion", 3, "assertion", "asserts"),
        ("fast-abort", 9, "microsofts_abort", "aborts"),
        ("uncaught", 3, "uncaught", "throws"),
        ("trap", None, "trap", "traps"),
        ("null-call", 5, "null_call", "calls null"),
    ],
)
def test_the_first_line_names_the_users_code(way, code, function, comment, emulator):
    place = f" in crashes.exe!ways::{function}() at {line_of(PROGRAM, comment)}\n  #0 "
    assert place in crash(way, code)


def test_a_stack_overflow_is_short(emulator):
    said = crash("recursion", 0xFD)
    assert re.search(r"recursion\(int\) at \S+ \(\d+ times\)", said)
    assert len(frames(said)) < 5


@pytest.mark.parametrize(("way", "code"), [("thread", 5), ("child", 1)])
def test_other_threads_and_processes(way, code, emulator):
    said = crash(way, code)
    assert frames(said)[0] == f"library.dll!store at {line_of(LIBRARY, 'stores')}"
    assert ("a child of crashes.exe" in said) == (way == "child")


def test_a_broken_stack_still_has_its_first_frame(emulator):
    assert frames(crash("broken-stack", 5))[0].startswith("crashes.exe!ways::broken_stack()")


def test_an_exception_that_cannot_unwind_ends_the_program(each_device):
    said = crash("no-unwind", 0xFF)
    assert "STATUS_BAD_FUNCTION_TABLE" in said and ".seh_proc" in said
    assert f"crashes.exe!ways::uncaught() at {line_of(PROGRAM, 'throws')}" in frames(said)
    assert frames(said)[-2].startswith("crashes.exe!without_unwind_data")


def test_so_does_a_fault_above_such_a_frame(emulator):
    assert frames(crash("fault-no-unwind", 5))[0].startswith("library.dll!store")


@pytest.mark.parametrize(("way", "code"), [("handled", 7), ("exit-3", 3)])
def test_what_is_no_crash_is_left_alone(way, code, emulator):
    assert "crashes.exe" not in crash(way, code)


def test_it_can_be_turned_off(emulator):
    said = crash("library", 5, env={"WOA_BACKTRACE": "0"})
    assert "STATUS_ACCESS_VIOLATION" in said and not frames(said)
