"""MSVC's options in a source build: translated, dropped as harmless, or refused."""

import random
import zipfile

import pytest

from tests.python.build.test_backends import answers
from tests.support.arm64_python import arm64_python
from tests.support.cli import woa
from tests.support.wheelhouse import build, built, extension_module, write_project
from woa.formats.pe import exports_of
from woa.python.build.cross.msvc.tables import COMPILER
from woa.python.build.cross.msvc.translate import CompilerCall, UnsupportedOption
from woa.python.build.cross.msvc.words import is_plainly_gcc
from woa.python.model import BuildOptions


@pytest.fixture(autouse=True)
def among_sources(tmp_path, monkeypatch):
    names = ("a.c", "a.cpp", "a.o", "here.lib", "src/b.c", "src/beside.h")
    monkeypatch.chdir(write_project(tmp_path, dict.fromkeys(names, "")))


def for_clang(line, machine="arm64"):
    words = CompilerCall(line.split(), machine).for_clang()
    return " ".join(word for word in words if word != "-Qunused-arguments")


@pytest.mark.parametrize("sign", "/-")
@pytest.mark.parametrize(
    ("rest", "option", "expected"),
    [
        ("-c a.c", "J", "-funsigned-char -D_CHAR_UNSIGNED"),
        ("-c a.c", "Zp2", "-fpack-struct=2"),
        ("-c a.c", r"FIsub\x.h", "-include sub/x.h"),
        ("-c src/b.c", "FI beside.h", "-include src/beside.h"),
        ("-c a.c", "external:I /opt/x", "-isystem /opt/x"),
        ("-c a.c", "fp:precise", "-fno-fast-math -ffp-contract=off"),
        ("-c a.c", "DEBUG", "-DEBUG"),
        ("-c a.c", "DA#1", "-DA=1"),
        ("-c a.c", "Od", "-O0"),
        ("-c a.c", "O2b2", "-O2"),
        ("-c a.c", "std:c11", "-std=gnu11"),
        ("-c a.c", "std:c++17", ""),
        ("-c a.cpp", "std:c++17", "-std=gnu++17"),
        ("-c a.cpp", "Zc:inline,char8_t-", "-fno-char8_t"),
        ("-c a.c", "arch:armv8.2", "-march=armv8.2-a"),
        *(("-c a.c", it, "") for it in ("EHsc", "wd4068", "wd 4068", "W3", "WX", "MT", "MP4")),
        *(("-c a.c", it, "") for it in ("utf-8", "GR-", "bigobj", "arch:AVX2", "Fd/a/b.pdb")),
        *(("a.o", it, "") for it in ("DEBUG", "LTCG", "opt:ref", "INCREMENTAL:NO", "link")),
        *(("a.o", it, "") for it in ("MACHINE:ARM64", "DEFAULTLIB:libcmt", "std:c++17")),
        ("a.o", r"LIBPATH:a\b", "-La/b"),
        ("a.o", "libpath:/opt/x", "-L/opt/x"),
        ("a.o", "DEFAULTLIB:ws2_32.lib", "-lws2_32"),
        ("a.o", "DEF:x.def", "-Xlinker --Xlink=-def:x.def"),
        ("a.o", "INCLUDE:name", "-Xlinker --Xlink=-INCLUDE:name"),
        ("a.o", "EXPORT:f,DATA", "-Xlinker --Xlink=-EXPORT:f,DATA"),
        ("a.o", "DELAYLOAD:x.dll", "-Xlinker --Xlink=-DELAYLOAD:x.dll"),
    ],
)
def test_both_spellings(sign, rest, option, expected):
    assert for_clang(f"{rest} {sign}{option}") == f"{rest} {expected}".rstrip()


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (r"-c /DA#1 /D B=a/b /UC /I inc\x /I/usr/x", "-c -DA=1 -DB=a/b -UC -I inc/x -I /usr/x"),
        ("-c /IINCLUDE /IC:/x", "-c -I INCLUDE -I C:/x"),
        ("a.o WS2_32.LIB here.lib python314.lib", "a.o -lWS2_32 here.lib"),
        ("-Wl,/STACK:1,2,/LTCG -Xlinker -OPT:REF", "-Xlinker --Xlink=-STACK:1,2"),
        ("-MT -MD -MT a.o -c a.c", "-MD -MT a.o -c a.c"),
        ("-c /TP /std:c++20 a.c", "-c -std=gnu++20 -x c++ a.c -x none"),
    ],
)
def test_other_forms(given, expected):
    assert for_clang(given) == expected


@pytest.mark.parametrize(
    "line",
    [
        "-c a.c -O2 -Os -O3 -Og -Wall -Wextra -w -DNDEBUG -DLL -UX -Iinc -IC:/x -std=c99 -MD -MP",
        "-c a.c -MD -MT /usr/a.o -MF /J -o /Od -I /I -isystem /Data -include /FIx -Xclang -GS",
        "a.o /usr/lib/x.a /Data/missing.o /dev/null -l:libx.a -lm -LC:/x -L/opt -o x.lib -shared",
        "a.o -Wl,-Map,/map -Wl,--out-implib,/dll -Wl,-rpath,/opt -Xlinker /usr/x.o -nodefaultlibs",
        "-E -dM -x c - -v --version -print-search-dirs -Qn -fopenmp -pthread -Ttext=0",
    ],
)
def test_gccs_options_and_paths_stay(line):
    assert CompilerCall(line.split(), "arm64").for_clang() == line.split()


@pytest.mark.parametrize("sign", "/-")
@pytest.mark.parametrize(
    "option",
    [
        *("openmp", "openmp:llvm", "EHa", "MDd", "Zp1", "Zc:wchar_t-", "Zc:inline,new", "Gv"),
        *("source-charset:1252", "Qspectre", "Fox.obj", "ZW", "guard:ehcont", "d2new", "fp:new"),
        *("MACHINE:X64", "NODEFAULTLIB", "WHOLEARCHIVE", "MANIFESTINPUT:x", "OUT:x.dll"),
    ],
)
def test_what_cannot_be_done_is_refused(sign, option):
    with pytest.raises(UnsupportedOption):
        for_clang(f"a.cpp {sign}{option}")


def test_no_option_with_a_slash_reaches_clang():
    parts = [*"DIUOWZFGJ12-:,=#", "Zc:", "fp:", "std:", "c++", "EH", "LIBPATH", "DEF", "\\", "x"]
    chance = random.Random(22)
    for _ in range(1000):
        option = "/" + "".join(chance.choices(parts, k=chance.randrange(1, 5)))
        try:
            words = CompilerCall(["a.c", option], "arm64").for_clang()
        except UnsupportedOption as error:
            assert "is not supported" in str(error)
        else:
            assert option not in words


@pytest.mark.slow
@pytest.mark.usefixtures("shared_home")
def test_clang_and_lld_take_the_translations(tmp_path):
    write_project(tmp_path, {"a.c": "int f(void) { return 1; }", "a.def": "EXPORTS\nf"})
    plain = [word for words in COMPILER.values() for word in words if "\\" not in word]
    linker = "/DEF:a.def /IMPLIB:a.lib /STACK:4096,4096 /BASE:0x180000000 /NXCOMPAT /GUARD:CF"
    linker += " /SUBSYSTEM:WINDOWS /NODEFAULTLIB:libcmt /INCLUDE:f /VERSION:1.2 /RELEASE"
    others = for_clang(f"/arch:armv8.0 /arch:armv9.1 {linker} /DELAYLOAD:user32.dll /std:c17")
    woa("cc", *plain, *others.split(), "a.c", "-o", "a.dll", cwd=tmp_path)
    assert [export.name for export in exports_of(tmp_path / "a.dll")] == ["f"]


# Each digit of the answer shows one option at work.
ANSWER = """
#if !defined __OPTIMIZE__ || !defined NDEBUG
#error "not optimised"
#endif
struct packed { char c; int i; };
int exported(void) { return 0; }
int answer(void) { return ((char)-1 > 0) * 10000 + sizeof(struct packed) * 1000 + FORCED + A + B; }
"""
SETUP = """
from setuptools import Extension, setup
options = dict(extra_link_args=["-LTCG", "ws2_32.lib"], export_symbols=["exported"])
options["extra_compile_args"] = ["/J", "-wd4068", "-FIsrc/forced.h", "@options.txt"]
setup(name="a", version="1", ext_modules=[Extension("a", ["m.c", "src/answer.c"], **options)])
"""
CMAKE = """
cmake_minimum_required(VERSION 3.18...4.2)
project(b C)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
python_add_library(b MODULE m.c src/answer.c WITH_SOABI)
target_compile_options(b PRIVATE /EHsc -J /Zp2 /MT /FI${CMAKE_SOURCE_DIR}/src/forced.h)
target_link_options(b PRIVATE /EXPORT:exported LINKER:/OPT:REF)
install(TARGETS b DESTINATION .)
"""
MESON = """
project('c', 'c', version: '1', default_options: ['werror=true', 'c_link_args=/EXPORT:exported'])
options = meson.get_compiler('c').get_supported_arguments('/J', '/Zp2', '/openmp', '/W4')
forced = '/FI' + meson.current_source_dir() / 'src/forced.h'
import('python').find_installation(pure: false).extension_module(
  'c', 'm.c', 'src/answer.c', c_args: [options, forced], install: true)
"""


def pyproject(name, requirement, backend):
    system = f'[build-system]\nrequires = ["{requirement}"]\nbuild-backend = "{backend}"\n'
    return f'{system}[project]\nname = "{name}"\nversion = "1"\n'


@pytest.mark.slow
@pytest.mark.usefixtures("shared_home")
@pytest.mark.extended
def test_each_backend_honours_them_and_cflags_keep_the_optimisation(tmp_path):
    projects = {
        "a": {"setup.py": SETUP, "options.txt": "/Zp2 /W3"},
        "b": {"pyproject.toml": pyproject("b", "scikit-build-core", "scikit_build_core.build")},
        "c": {"pyproject.toml": pyproject("c", "meson-python", "mesonpy"), "meson.build": MESON},
    }
    projects["b"]["CMakeLists.txt"] = CMAKE
    options = BuildOptions(environment={"CFLAGS": "/DA=20 -g0", "_CL_": '/D "B=1 + 2"'})
    for name, files in projects.items():
        files |= {"m.c": extension_module(name), "src/answer.c": ANSWER}
        project = write_project(tmp_path / name, files | {"src/forced.h": "#define FORCED 100"})
        built(project, tmp_path / "out", python_root=arm64_python(), build=options)
    assert answers(tmp_path / "out", *projects) == ["16123"] * 3
    for module in (tmp_path / "out/site").glob("*.pyd"):
        assert "exported" in [export.name for export in exports_of(module)]


QUIET = """
import logging
from setuptools import Extension, setup
logging.disable()
module = Extension("fast", ["a.c"], extra_compile_args=["-openmp"], optional=True)
setup(name="m", version="1", py_modules=[], ext_modules=[module])
"""
PROBING = """
import subprocess, sysconfig
from setuptools import setup
subprocess.run(sysconfig.get_config_var("CC") + " -c a.c", shell=True, capture_output=True)
setup(name="m", version="1", py_modules=[])
"""


@pytest.mark.slow
@pytest.mark.usefixtures("shared_home")
@pytest.mark.parametrize(
    ("setup", "said"),
    [(QUIET, "-openmp is not supported"), (PROBING, "tried the compiler")],
    ids=["quiet", "probing"],
)
def test_a_build_that_goes_on_in_silence_fails(tmp_path, setup, said):
    project = write_project(tmp_path / "m", {"setup.py": setup, "a.c": "#error"})
    failure = build(project, tmp_path / "out", python_root=arm64_python())
    assert (failure.id, said in failure.first_error) == ("extension-missing", True)
    assert zipfile.is_zipfile(failure.fix.rpartition(": ")[2])


def test_the_wrappers_shortcut_skips_only_what_needs_no_translation():
    chance = random.Random(23)
    words = [f"{sign}{name}" for sign in "-/" for name in ("c", "J", "O2", "MD", "DA=1", "DEBUG")]
    words += ["-Wall", "-g", "-I/usr/x", "-I.", "-std=c11", "-fno-common", "--target=x", "-fwrapv"]
    words += ["a.c", "a.o", "here.lib", "KERNEL32.LIB", "-DA#1", "-DNDEBUG", "-Wno-error"]
    plain = list(filter(is_plainly_gcc, words))
    assert {"-J", "/c", "here.lib", "KERNEL32.LIB", "-DA#1"}.isdisjoint(plain)
    for _ in range(200):
        line = " ".join(["a.c", *chance.sample(plain, 5)])
        assert for_clang(line) == line
