"""One program for each kind of source that needs more than the compiler, run on the emulator."""

from pathlib import Path

import pefile
import pytest

from tests.support.cli import woa

pytestmark = pytest.mark.slow
PROGRAMS = Path(__file__).with_name("programs")
STRICT = ("-Wall", "-Werror")


@pytest.fixture(autouse=True)
def folder(shared_home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def checks_passed():
    word, count = woa("run", "a.exe").out.split()
    assert word == "passed"
    return int(count)


@pytest.mark.parametrize("flags", ["-O0 -pthread -latomic", "-O2 -mguard=cf"])
def test_c(flags):
    quiet = "-Wno-atomic-alignment"
    woa("cc", *STRICT, quiet, "-fexceptions", PROGRAMS / "c_runtime.c", *flags.split())
    assert checks_passed() == 26


def test_cxx_across_a_dll_and_through_c():
    woa("c++", "-shared", "-O2", PROGRAMS / "thrower.cc", "-o", "thrower.dll")
    woa("cc", "-c", "-fexceptions", PROGRAMS / "through.c")
    woa("c++", "-std=c++20", "-mguard=cf", PROGRAMS / "cxx_runtime.cc", "through.o", "thrower.dll")
    assert checks_passed() == 12


@pytest.mark.parametrize(
    "flags",
    [
        "-O0",
        "-O2 -xc++ -DINTRIN_FIRST",
        "-O0 -xc++ -fms-extensions",
        "-O2 -fms-extensions -DINTRIN_FIRST",
    ],
)
def test_intrinsics(flags):
    woa("cc", *STRICT, "-Wextra", "-pedantic", *flags.split(), PROGRAMS / "intrinsics.c")
    assert checks_passed() == 30


@pytest.mark.parametrize("flags", ["", "-fms-extensions -DSTRUCTURED"])
def test_source_that_was_written_on_windows(flags):
    woa("cc", *STRICT, *flags.split(), "-MD", "-c", PROGRAMS / "windows_source.c")
    woa("cc", "windows_source.o")
    assert checks_passed() == 6
    assert "/winsock2.h" in Path("windows_source.d").read_text()


def test_a_pragma_finds_the_users_own_library_and_names_one_that_is_missing():
    Path("five.c").write_text("int five(void) { return 5; }")
    Path("a.c").write_text('#pragma comment(lib, "five")\nint five(void); int main() { five(); }')
    assert "libfive.a" in woa("cc", "a.c", code=1).err
    woa("cc", "-c", "five.c")
    woa("cc", "-shared", "five.o", "-o", "five.dll", "-Wl,--out-implib,libfive.a")
    woa("cc", "a.c", "-L.")
    woa("run", "a.exe")


def test_control_flow_guard_gives_windows_its_tables():
    woa("cc", "-w", "-mguard=cf", "-fexceptions", PROGRAMS / "c_runtime.c")
    with pefile.PE("a.exe") as image:
        config = image.DIRECTORY_ENTRY_LOAD_CONFIG.struct
        assert image.OPTIONAL_HEADER.IMAGE_DLLCHARACTERISTICS_GUARD_CF
    assert config.GuardCFCheckFunctionPointer
    assert config.GuardCFFunctionCount > 0
    assert config.GuardLongJumpTargetCount > 0


def test_overflows_stop_a_hardened_program():
    woa("cc", "-w", "-O2", "-D_FORTIFY_SOURCE=2", "-fstack-protector-strong", PROGRAMS / "faults.c")
    assert woa("run", "a.exe").out.strip() == "4567899"
    for fault in ("smash", "memcpy", "mempcpy", "strcpy", "strcat"):
        ended = woa("run", "a.exe", fault, code=None)
        assert ended.code != 0
        assert (
            "stack smashing" if fault == "smash" else "buffer overflow"
        ) + " detected" in ended.err


def test_the_security_cookie_is_one_that_windows_accepts_and_it_guards_frames():
    woa("cc", *STRICT, PROGRAMS / "security_cookie.c", "-Wl,--subsystem,console:10.0")
    with pefile.PE("a.exe") as image:
        at = image.DIRECTORY_ENTRY_LOAD_CONFIG.struct.SecurityCookie
        at -= image.OPTIONAL_HEADER.ImageBase
        assert image.get_section_by_rva(at).IMAGE_SCN_MEM_WRITE
        assert image.get_qword_at_rva(at) == 0x2B992DDFA232
    assert checks_passed() == 2
    for fault in ("check", "return", "unwind"):
        ended = woa("run", "a.exe", fault, code=None)
        assert ended.code != 0 and "stack smashing detected" in ended.err


@pytest.mark.parametrize("name", ["a.c", "a.cc", "a.S"])
def test_the_machines_macros_are_there_before_any_header(name):
    Path(name).write_text("#if _M_ARM64 != 1 || !defined(_ARM64_)\n#error not Arm\n#endif\n")
    woa("cc", *STRICT, "-c", name)


def test_ubsan_reports_each_place_once_and_goes_on():
    woa("cc", "-w", "-fsanitize=undefined", PROGRAMS / "faults.c")
    assert woa("run", "a.exe").err == ""

    ran = woa("run", "a.exe", "arithmetic")

    found = [line.split("faults.c:")[1] for line in ran.err.splitlines() if "runtime error" in line]
    assert found[0] == (
        "20:58: runtime error: signed integer overflow: "
        "2147483647 + 1 cannot be represented in type 'int'"
    )
    assert "shift exponent 41 is too large for 32-bit type 'int'" in found[1]
    assert "1e+30 is outside the range" in found[2]
    assert "load of misaligned address" in found[3]
    assert len(found) == 4
    assert "went on" in ran.out


def test_ubsan_stops_when_it_is_told_to():
    flags = ("-w", "-fsanitize=undefined,integer,nullability", "-fno-sanitize-recover=undefined")
    woa("c++", *flags, "-xc++", PROGRAMS / "faults.c")
    ran = woa("run", "a.exe", "arithmetic", code=1)
    assert "signed integer overflow" in ran.err
    assert "went on" not in ran.out


@pytest.mark.parametrize("flags", ["-O0 -fno-builtin", "-O2 -D__USE_MINGW_ANSI_STDIO=1"])
def test_imported_data_delay_loading_and_either_printf(flags):
    source = PROGRAMS / "linking.c"
    woa("cc", "-DLIBRARY", "-shared", source, "-o", "data.dll", "-Wl,--out-implib,libdata.dll.a")
    delayed = ("-lversion", "-ldelayimp", "-Wl,--delayload=version.dll")
    woa("cc", *STRICT, *flags.split(), source, "-L.", "-ldata", *delayed)
    assert checks_passed() == 5


def test_unloading_a_dll_runs_its_destructors_and_a_throw_at_exit_terminates():
    woa("c++", "-DLIBRARY", "-shared", PROGRAMS / "ending.cc", "-o", "ending.dll")
    woa("c++", "-O2", PROGRAMS / "ending.cc")
    said = woa("run", "a.exe", code=9).out.splitlines()
    assert said == ["no such locale", "the DLL's thread-local", "the DLL's global", "terminate"]


@pytest.mark.parametrize(
    ("library", "symbols"),
    {
        "Synchronization": "WaitOnAddress",
        "pathcch": "PathCchCombineEx",
        "runtimeobject": "RoInitialize WindowsCreateString",
        "WindowsApp": "RoGetActivationFactory CoCreateInstance SysAllocString",
        "mincore": "VirtualAlloc2 GetFileVersionInfoW",
        "OneCore": "MapViewOfFile3 WSAStartup BCryptGenRandom",
        "delayimp": "__delayLoadHelper2",
        "dxguid": "IID_IDirectInput8W",
        "strmiids": "CLSID_FilterGraph",
        "wbemuuid": "CLSID_WbemLocator",
        "mfuuid": "MFMediaType_Video",
        "xinput": "XInputGetState",
        "Vfw32": "AVIFileInit ICOpen",
        "winfax": "FaxClose",  # The linker makes this one when it is named.
    }.items(),
)
def test_the_sdks_libraries_by_their_usual_names(library, symbols):
    Path("a.c").write_text("int main(void) { return 0; }")
    woa("cc", "a.c", f"-l{library}", *(f"-Wl,--require-defined={s}" for s in symbols.split()))


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("-fopenmp", "no OpenMP runtime"),
        ("-fsanitize=address", "no asan runtime"),
        ("--coverage", "no profile runtime"),
        ("-lws2_23", "Did you mean -lws2_32?"),
        ("-includeWindoze.h", "'Windoze.h' file not found"),
    ],
)
def test_what_is_not_there_is_named(option, cause):
    Path("a.c").write_text("int main(void) { return 0; }")
    assert cause in woa("cc", "a.c", option, code=1).err
