"""What woa adds to Wine, against glibc's results and Microsoft's own DLL."""

import cmath
import math
import os
import re
import shutil
import struct
from pathlib import Path

import pytest

from tests.support.cache import call
from tests.support.cli import woa
from tests.support.wine import windows_python, wine
from woa.devices.compiling import zig_compiler
from woa.devices.emulator.wine import Wine
from woa.formats.pe import exports_of
from woa.system.host import this_host
from woa.system.progress import SILENT

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("emulator")]

HERE = Path(__file__).parent
TO_REAL = ["cabs", "carg", "cimag", "creal"]
TO_COMPLEX = [
    "cexp",
    "clog",
    "clog10",
    "cpow",
    "csqrt",
    "conj",
    "cproj",
    "ccos",
    "csin",
    "ctan",
    "ccosh",
    "csinh",
    "ctanh",
]
TO_COMPLEX += ["cacos", "casin", "catan", "cacosh", "casinh", "catanh"]


def system32():
    wine = Wine(this_host().home, os.environ, SILENT)
    wine.install()
    return wine.folder / "prefix/drive_c/windows/system32"


def agree(name, z, ours, theirs):
    if name.startswith("cpow") and not all(1e-10 < abs(part) < 1000 for part in z):
        return True  # C leaves those open.
    if name.removesuffix("f") in TO_REAL:
        ours, theirs = ours[:1], theirs[:1]
    precision = 1e-6 if name.endswith("f") else 1e-14
    if name.startswith("cpow"):
        return cmath.isclose(complex(*ours), complex(*theirs), rel_tol=10 * precision)
    for a, b in zip(ours, theirs, strict=True):
        if not all(map(math.isfinite, z)) and (b == 0 or math.isinf(b)):
            a, b = abs(a), abs(b)  # It leaves many of these signs open too.
        close = math.isclose(a, b, rel_tol=precision, abs_tol=1e-320)
        if not ((close and math.copysign(1, a) == math.copysign(1, b)) or (a != a and b != b)):
            return False
    return True


def test_complex_maths_agrees_with_glibc(tmp_path):
    names = [name + form for name in TO_REAL + TO_COMPLEX for form in ("", "f")]
    woa("cc", HERE / "complex.c", "-o", tmp_path / "a.exe")
    call("gcc", HERE / "complex.c", "-o", tmp_path / "a", "-lm")
    woa("run", "a.exe", "ours", *names, cwd=tmp_path)
    call("./a", "theirs", *names, cwd=tmp_path)
    ours, theirs = (
        list(struct.iter_unpack("4d", (tmp_path / side).read_bytes()))
        for side in ("ours", "theirs")
    )
    each = len(theirs) // len(names)
    wrong = [
        (names[n // each], a[:2], a[2:], b[2:])
        for n, (a, b) in enumerate(zip(ours, theirs, strict=True))
        if not agree(names[n // each], a[:2], a[2:], b[2:])
    ]
    assert each > 700 and not wrong, "\n".join(map(str, wrong))


def test_a_program_imports_complex_maths_as_microsofts_compiler_links_it(tmp_path):
    source = tmp_path / "a.c"
    source.write_text(
        "typedef struct { double x, y; } Z; Z _Cbuild(double, double), csqrtl(Z); double cimag(Z);"
        "int entry(void) { return cimag(csqrtl(_Cbuild(-49, 0))); }"
    )
    imports = {"api-ms-win-crt-math-l1-1-0.dll": ["_Cbuild", "csqrtl", "cimag"]}
    with zig_compiler(tmp_path, this_host(), SILENT, False) as compiler:
        options = ["-entry:entry", "-subsystem:console"]
        woa("run", compiler.windows_binary("a.exe", "arm64", source, options, imports), code=7)


def test_c11_threads_behave_as_microsofts(tmp_path):
    name = "vcruntime140_threads.dll"
    microsofts = windows_python() / name
    functions = [export.name for export in exports_of(microsofts)]
    assert [export.name for export in exports_of(system32() / name)] == functions
    with zig_compiler(tmp_path, this_host(), SILENT, False) as compiler:
        how = (HERE / "threads.c", ["-entry:entry", "-subsystem:console"], {name: functions})
        woa("run", compiler.windows_binary("ours.exe", "arm64", *how))
        shutil.copy(microsofts, compiler.folder)
        wine(compiler.windows_binary("theirs.exe", "x64", *how))


def test_each_processor_is_described():
    key = r"HKLM\HARDWARE\DESCRIPTION\System\CentralProcessor"
    listing = woa("run", system32() / "reg.exe", "query", key, "/s").out
    processors = len(re.findall(r"CentralProcessor\\\d+", listing))
    for value in ("ProcessorNameString    REG_SZ    Cortex", "CP 4000    REG_QWORD", "~MHz"):
        assert listing.count(value) == processors > 0
