"""Compiles the zipper's file class for x64 Windows, before and after the patch, and runs both."""

import shutil
from pathlib import Path

import pytest

from tests.support.cache import call
from tests.support.cli import woa
from tests.support.wine import wine
from woa.system.resources import PATCHES

SOURCE = Path("/usr/src/bazel-bootstrap")
DRIVER = Path(__file__).with_name("zipper_driver")
PATCH = PATCHES / "bazel" / "zipper-large-files.patch"
SIZE = 2_200_000_000
UTILITIES = ["errors", "logging", "path_platform", "strings"]
KERNEL32 = """
    CloseHandle CreateFileMappingA CreateFileW ExitProcess GetFileSizeEx GetProcessHeap HeapAlloc
    HeapFree MapViewOfFileEx MultiByteToWideChar SetEndOfFile SetFilePointer SetFilePointerEx
    UnmapViewOfFile
"""


@pytest.fixture
def tree(tmp_path):
    shutil.copytree(SOURCE / "third_party" / "ijar", tmp_path / "third_party" / "ijar")
    yield tmp_path
    (tmp_path / "big.bin").unlink(missing_ok=True)


def run_driver(tree):
    woa("toolchain", "install", "zig")
    zig = Path(woa("toolchain", "path", "zig").out.strip())
    windows_headers = next(zig.glob("**/libc/include/any-windows-any"))
    (tree / "src/main/cpp/util").mkdir(parents=True)
    for header in ["string", *(f"src/main/cpp/util/{name}.h" for name in UTILITIES)]:
        (tree / header).write_text('#include "stand_ins.h"\n')
    (tree / "kernel32.def").write_text(f"LIBRARY kernel32.dll\nEXPORTS{KERNEL32}")
    for command in (
        [
            *("clang++-19", "--target=x86_64-windows-gnu", "-c", "-O1", "-w", "-nostdlibinc"),
            *("-fno-exceptions", "-fno-rtti", "-DWIN32_LEAN_AND_MEAN", "-I.", f"-I{DRIVER}"),
            *("-isystem", windows_headers),
            *(DRIVER / "driver.cc", "third_party/ijar/mapped_file_windows.cc"),
        ],
        ["llvm-dlltool-19", "-m", "i386:x86-64", "-d", "kernel32.def", "-l", "kernel32.lib"],
        [
            *("lld-link-19", "/entry:start", "/subsystem:console", "/out:driver.exe"),
            *("driver.o", "mapped_file_windows.o", "kernel32.lib"),
        ],
    ):
        call(*command, cwd=tree)
    wine(tree / "driver.exe", cwd=tree)
    return tree / "big.bin"


@pytest.mark.slow
@pytest.mark.long
def test_without_the_patch_it_reports_success_and_leaves_nothing(tree, shared_home):
    assert run_driver(tree).stat().st_size == 0


@pytest.mark.slow
@pytest.mark.long
def test_with_the_patch_it_keeps_every_byte(tree, shared_home):
    woa("patch", "apply", PATCH, "--tree", tree)
    written = run_driver(tree)
    assert written.stat().st_size == SIZE
    with written.open("rb") as file:
        for offset in (8, 1 << 31, SIZE - 8):
            file.seek(offset)
            assert int.from_bytes(file.read(8), "little") == offset // 8
