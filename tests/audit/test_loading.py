"""Files that Windows' loader refuses, though they are for the right machine."""

import random
import struct

import pytest

from tests.audit.test_paths import found, make_folder
from tests.support.cli import woa
from tests.support.pe import library_bytes, pe_bytes, with_field

PROGRAM, DLL = pe_bytes(dll=False), pe_bytes()
USER = {"a.exe": pe_bytes("arm64", ["z.dll"], dll=False)}
DAMAGED, SYMBOL = ["damaged-binary"], ["missing-symbol"]


def forwarding(to):
    return pe_bytes(exports=(), forwards={"function": to})


def by_ordinal(number):
    return {"a.exe": pe_bytes("arm64", ["z.dll"], dll=False, symbol=number), "z.dll": DLL}


FOLDERS = {
    "import library": (USER | {"z.dll": library_bytes("arm64")}, DAMAGED),
    "DLL as a program": ({"a.exe": DLL}, ["wrong-file-type"]),
    "program as a DLL": (USER | {"z.dll": PROGRAM}, ["wrong-file-type"]),
    ".NET's program as a DLL": ({"a.dll": pe_bytes("any", dll=False)}, []),
    "driver": ({"a.sys": with_field(PROGRAM, "subsystem", 1)}, []),
    "cut library": ({"z.lib": library_bytes("arm64")[:-3]}, DAMAGED),
    "empty library": ({"z.lib": b""}, DAMAGED),
    "not a library": ({"a.exe": PROGRAM, "parts.lib": b"* a SPICE model"}, []),
    "symbol": (USER | {"z.dll": pe_bytes(exports=["Function"])}, SYMBOL),
    "symbol elsewhere": (USER | {"z.dll": pe_bytes(exports=()), "old/z.dll": DLL}, SYMBOL),
    "ordinal": (by_ordinal(1), []),
    "no such ordinal": (by_ordinal(2), SYMBOL),
    "forward": (USER | {"z.dll": forwarding("y.function"), "y.dll": DLL}, []),
    "forward to Windows": (USER | {"z.dll": forwarding("KERNEL32.Sleep")}, []),
    "forward to no DLL": (USER | {"z.dll": forwarding("y.function")}, SYMBOL),
    "forward to no symbol": (USER | {"z.dll": forwarding("y.f"), "y.dll": DLL}, SYMBOL),
    "forward to itself": (USER | {"z.dll": forwarding("z.function")}, SYMBOL),
    "manifest beside": ({"a.exe": PROGRAM, "A.exe.manifest": b"<a"}, ["bad-manifest"]),
}


@pytest.mark.parametrize(("files", "ids"), FOLDERS.values(), ids=FOLDERS)
def test_folders(tmp_path, files, ids):
    assert found(make_folder(tmp_path, files)) == ids
    if "a.exe" in files:
        assert found(tmp_path / "a.exe") == ids


@pytest.mark.parametrize(
    ("field", "value", "id"),
    [
        ("flags", 0x20, "damaged-binary"),
        ("flags", 0x23, "not-relocatable"),
        ("magic", 0, "damaged-binary"),
        ("entry", 0, "damaged-binary"),
        ("entry", 0x2000, "damaged-binary"),
        ("base", 0x10001000, "damaged-binary"),
        ("section alignment", 0x1800, "damaged-binary"),
        ("section alignment", 0x200, "bad-header"),
        ("image size", 0x2000, "damaged-binary"),
        ("second section", 0x1000, "damaged-binary"),
        ("relocations", 8 << 32 | 0x2000, "damaged-binary"),
        ("subsystem", 1, "wrong-subsystem"),
        ("subsystem", 10, "wrong-subsystem"),
        ("subsystem major", 2, "wrong-subsystem"),
        ("subsystem major", 10, "security-cookie"),
        ("subsystem minor", 3, "security-cookie"),
        ("dll flags", 0x100, "not-relocatable"),
        ("dll flags", 0x40, "bad-header"),
        ("dll flags", 0x1C0, "bad-header"),
    ],
)
def test_headers(tmp_path, field, value, id):
    assert found(make_folder(tmp_path, {"a.exe": with_field(PROGRAM, field, value)})) == [id]


def test_x64_needs_no_dynamic_base(tmp_path):
    program = with_field(pe_bytes("x64", dll=False), "dll flags", 0)
    assert found(make_folder(tmp_path, {"a.exe": program}), machine="x64") == []


def test_no_cookie_is_needed_without_an_entry_point_or_by_those_who_say_so(tmp_path):
    new = with_field(DLL, "subsystem major", 10)
    as_go_does = bytearray(new)
    struct.pack_into("<I", as_go_does, new.index(struct.pack("<I196x", 0x140)) + 144, 0x800)
    files = {"a.dll": with_field(new, "entry", 0), "b.dll": as_go_does}
    assert found(make_folder(tmp_path, files)) == []


MANIFEST = """<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0">
<assemblyIdentity type="win32" name="Me" version="1.0.0.0" processorArchitecture="X86"/>
<dependency><dependentAssembly><assemblyIdentity type="win32" processorArchitecture="*"
 name="Microsoft.Windows.Common-Controls" version="6.0.0.0"/></dependentAssembly></dependency>
<trustInfo xmlns="urn:schemas-microsoft-com:asm.v3"><security><requestedPrivileges>
<requestedExecutionLevel level="asInvoker"/></requestedPrivileges></security></trustInfo>
</assembly>"""


@pytest.mark.parametrize("name", ["a.exe", "a.dll"])
@pytest.mark.parametrize(
    ("old", "new", "is_good"),
    [
        ('"*"', '"ARM64"', True),
        ("</assembly>", "</assembly>\r\n\0\0", True),
        ("<?xml", "\ufeff<?xml", True),
        ('"*"', '"amd64"', False),
        ('"*"', '"x86"', False),
        ("</assembly>", "", False),
        ("Me", "Me & you", False),
        ("UTF-8", "no-such", False),
        ("asm.v1", "other", False),
        (' manifestVersion="1.0"', "", False),
        ("1.0.0.0", "1.0", False),
        ("asInvoker", "admin", False),
        ("Microsoft.Windows.Common-Controls", "Absent", False),
    ],
)
def test_manifests(tmp_path, name, old, new, is_good):
    binary = pe_bytes(dll=name == "a.dll", manifest=MANIFEST.replace(old, new).encode())
    assert found(make_folder(tmp_path, {name: binary})) == ([] if is_good else ["bad-manifest"])


def test_a_manifest_in_utf16_with_a_private_assembly(tmp_path):
    text = MANIFEST.replace("UTF-8", "UTF-16").replace("Microsoft.Windows.Common-Controls", "Own")
    program = pe_bytes(dll=False, manifest=text.encode("utf-16"))
    make_folder(tmp_path, {"a.exe": program, "Own/Own.manifest": MANIFEST.encode()})
    assert found(tmp_path) == found(tmp_path / "a.exe") == []


def test_random_damage_gives_findings_and_no_crash(tmp_path):
    chance, caught = random.Random(3), 0
    whole = pe_bytes("arm64", ["a.dll"], forwards={"f": "a.function"}, manifest=MANIFEST.encode())
    for _ in range(400):
        data = bytearray(whole)
        for _ in range(6):
            data[chance.randrange(len(data))] = chance.randrange(256)
        caught += bool(found(make_folder(tmp_path, {"a.dll": data})))
    assert 200 < caught < 400


@pytest.mark.slow
def test_real_binaries_and_what_can_befall_them(tmp_path):
    sources = {
        "u.c": b"int f(void) { return 0; }",
        "v.c": b"int g(void) { return 0; }",
        "m.c": b"int f(void); int main(void) { return f(); }",
    }
    make_folder(tmp_path, sources)
    woa("cc", "-shared", "u.c", "-o", "u.dll", "-Wl,--out-implib,u.lib", cwd=tmp_path)
    woa("cc", "-shared", "v.c", "-o", "v.dll", cwd=tmp_path)
    woa("cc", "m.c", "u.lib", "-o", "m.exe", "-Wl,--subsystem,console:10.0", cwd=tmp_path)
    files = {name: (tmp_path / name).read_bytes() for name in ("m.exe", "u.dll", "u.lib")}
    program, library = files["m.exe"], files["u.lib"]

    def after(name, content):
        return found(make_folder(tmp_path / "out", files | {name: content}))

    assert after("m.exe", program) == []
    assert after("u.dll", (tmp_path / "v.dll").read_bytes()) == SYMBOL
    assert after("u.dll", library) == DAMAGED
    assert after("m.exe", program[:1024].ljust(len(program), b"\0")) == DAMAGED
    assert after("m.exe", with_field(program, "relocations", 0)) == ["not-relocatable"]
    cookie = struct.pack("<Q", 0x2B992DDFA232)
    assert after("m.exe", program.replace(cookie, bytes(8))) == ["security-cookie"]
    assert after("m.exe", with_field(program, "subsystem major", 11)) == ["wrong-subsystem"]
    # The last byte may be padding.
    for size in range(9, len(library) - 1):
        assert after("u.lib", library[:size]) == DAMAGED, size
