"""woa cc and woa c++, with the real compiler and the emulator."""

import os
import shutil
from pathlib import Path

import pefile
import pytest

from tests.support.cache import call
from tests.support.cli import woa
from tests.support.cross import PROJECT, attempt
from tests.support.microsoft_sdk import stand_in_sdk
from woa.formats.pe import exports_of, imports_of, machine_of
from woa.store.pins import load_pins
from woa.store.store import Store
from woa.system.home import Home
from woa.system.host import this_host
from woa.system.progress import SILENT
from woa.toolchain.toolchain import choose_toolchain, prepare

pytestmark = pytest.mark.slow
HELLO = '#include <stdio.h>\nint main(void) { puts("hello"); return 7; }\n'


@pytest.fixture(autouse=True)
def toolchain(shared_home, tmp_path, monkeypatch):
    (tmp_path / "a földer").mkdir()
    monkeypatch.chdir(tmp_path / "a földer")
    Path("hello.c").write_text(HELLO)
    chosen = choose_toolchain(this_host(), load_pins())
    prepare(chosen, Store(Home(shared_home)), SILENT)
    return chosen


@pytest.mark.parametrize(
    "flags",
    [
        "-g",
        "-O2 -s",
        "-O3 -g -DNDEBUG -flto -static -Wl,--gc-sections,-S",
        "-Os -flto=thin -fstack-protector-all -march=armv8.2-a+fp16 -pthread -lm -fPIC",
    ],
)
def test_no_flag_makes_zig_build_anything(toolchain, tmp_path, flags):
    cache = tmp_path / "cache"
    env = os.environ | {"ZIG_GLOBAL_CACHE_DIR": str(cache), "ZIG_LOCAL_CACHE_DIR": str(cache)}

    call(toolchain.tool("cc"), "-Werror", *flags.split(), "hello.c", "-o", "hello.exe", env=env)

    assert not cache.exists()
    assert machine_of(Path("hello.exe")) == "arm64"
    assert (b".debug_line" in Path("hello.exe").read_bytes()) == (flags == "-g")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_optimisation_defines_nothing_behind_the_users_back(toolchain, level):
    macros = call(toolchain.tool("cc"), level, "-dM", "-E", "hello.c").split()
    assert "_UCRT" in macros
    assert {"NDEBUG", "_DEBUG"}.isdisjoint(macros)


def test_the_runtime_works():
    source = Path(__file__).with_name("runtime.cc")
    woa("c++", "-std=c++17", "-O1", "-flto", source, "-lshlwapi", "-lWs2_32", "-o", "a.exe")

    said = woa("run", "a.exe").out.strip()

    assert said == "exceptions threads neon files maths helpers dlls 4 1.5"
    with pefile.PE("a.exe") as image:
        imported = {each.name for dll in image.DIRECTORY_ENTRY_IMPORT for each in dll.imports}
    assert {b"memcpy", b"sin"} <= imported, "zig's slow copies took the place of Windows' own"


def test_a_dll_exports_its_own_symbols_and_throws_to_its_caller(toolchain):
    Path("lib.cc").write_text('extern "C" { int count = 5; void fail() { throw count; } }')
    Path("use.cc").write_text(
        'extern "C" int count; extern "C" void fail();'
        "int main() { try { fail(); } catch (int thrown) { return thrown + count; } }"
    )
    call(toolchain.tool("c++"), "-shared", "lib.cc", "-o", "a.dll", "-Wl,--out-implib,liba.dll.a")
    call(toolchain.tool("c++"), "use.cc", "-L.", "-la", "-o", "use.exe")

    assert {export.name for export in exports_of(Path("a.dll"))} == {"count", "fail"}
    assert "a.dll" in imports_of(Path("use.exe"))
    woa("run", "use.exe", code=10)


def test_wide_and_window_entry_points(toolchain):
    Path("wide.c").write_text("int wmain(int n, unsigned short** words) { return words[1][0]; }")
    Path("window.c").write_text("int WinMain(void* a, void* b, char* c, int d) { return c[0]; }")
    call(toolchain.tool("cc"), "-municode", "wide.c", "-o", "wide.exe")
    call(toolchain.tool("cc"), "-mwindows", "window.c", "-o", "window.exe")

    woa("run", "wide.exe", "é", code=ord("é"))
    woa("run", "window.exe", "w", code=ord("w"))


def test_rc_ar_and_dlltool(toolchain):
    shutil.copytree(PROJECT, ".", dirs_exist_ok=True)
    Path("answer.def").write_text("LIBRARY answer.dll\nEXPORTS\nanswer\n")
    Path("link.rsp").write_text("-L. -lanswer '-ltw ice' app.res\n")
    for name, *arguments in (
        ["rc", "/fo", "app.res", "app.rc"],
        ["dlltool", "-d", "answer.def", "-l", "answer.lib"],
        ["cc", "-c", "twice.c"],
        ["ar", "rc", "libtw ice.a", "twice.o"],
        ["ranlib", "libtw ice.a"],
        ["cc", "-shared", "lib/answer.c", "answer.def", "-o", "answer.dll"],
        ["c++", "passes.cc", "-Wl,@link.rsp", "-o", "passes.exe"],
    ):
        call(toolchain.tool(name), *arguments)
    woa("run", "passes.exe")


def test_ld_answers_what_libtool_asks(toolchain):
    ld = woa("cc", "-print-prog-name=ld").out.strip()
    assert "GNU" in call(ld, "-v")
    assert "auto-import" in call(ld, "--help")


def test_windres_reads_windows_headers_and_gnu_quoting(toolchain):
    Path("a.rc").write_text("#include <windows.h>\nSTRINGTABLE { IDOK TEXT_OF }\n")
    call(toolchain.tool("windres"), r"-DTEXT_OF=\"v1\"", "-O", "res", "a.rc", "a.o")
    assert "v1".encode("utf-16-le") in Path("a.o").read_bytes()

    call(toolchain.tool("rc"), "/d", 'TEXT_OF="v1"', "a.rc")
    assert Path("a.res").read_bytes() == Path("a.o").read_bytes()

    Path("a.rc").write_text("\n\n1 RCDATA {")
    failed = attempt(toolchain.tool("windres"), "-i", "a.rc", "-o", "b.o")
    assert failed.code == 1
    assert "a.rc" in failed.out
    assert not list(Path().glob("b.o*"))


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("-Dmain=", "hello.c:2"),
        ("-Dputs=absent", "undefined symbol: absent"),
        ("-lnothing", "unable to find library -lnothing"),
        ("-Wl,-z,relro", "unknown argument: -z"),
    ],
)
def test_a_failure_gives_its_cause(argument, message):
    said = woa("cc", "hello.c", argument, code=1).err
    assert message in said
    assert "Traceback" not in said


@pytest.mark.parametrize("layout", ["xwin", "copy"])
def test_clang_cl_takes_either_dialect(layout):
    sdk = stand_in_sdk(layout)
    woa("cc", "--sdk", sdk, "-shared", "-O2", PROJECT / "lib/answer.c", "-o", "answer.dll")
    rc = woa("cc", "--sdk", sdk, "-print-prog-name=rc").out.strip()
    call(rc, "/fo", "app.res", "--", PROJECT / "app.rc")
    sources = [PROJECT / "passes.cc", PROJECT / "twice.c", "answer.lib", "app.res"]
    woa("c++", "--driver-mode=cl", "/W4", "/WX", "/Fepasses", "--", *sources, env={"WOA_SDK": sdk})

    assert imports_of(Path("passes.exe")) == ["answer.dll", "kernel32.dll"]
    woa("run", "passes.exe")


@pytest.mark.parametrize("target", ["arm64", pytest.param("x64", marks=pytest.mark.extended)])
def test_the_runtime_needs_no_mending_when_it_is_loaded(shared_home, target):
    """A call that is mended then fails if the UCRT happens to lie over 2 GB away."""
    chosen = choose_toolchain(this_host(), load_pins(), target=target)
    prepare(chosen, Store(Home(shared_home)), SILENT, cxx=False)
    call(
        chosen.tool("cc"),
        "-shared",
        "hello.c",
        "-Wl,--disable-auto-import",
        "-u__mingw_TLScallback",
    )
