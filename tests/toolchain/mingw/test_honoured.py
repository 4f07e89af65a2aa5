"""Options, pragmas and files that change the result are carried out or refused."""

import time
from pathlib import Path
from xml.etree import ElementTree

import pefile
import pytest

from tests.support.cache import call
from tests.support.cli import woa
from tests.support.cross import attempt, export
from tests.support.microsoft_sdk import stand_in_sdk
from woa.formats.pe import exports_of

pytestmark = pytest.mark.slow
ASSEMBLY = '<assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0">{}</assembly>'
UTF8 = ASSEMBLY.format(
    '<application xmlns="urn:schemas-microsoft-com:asm.v3"><windowsSettings><activeCodePage '
    'xmlns="http://schemas.microsoft.com/SMI/2019/WindowsSettings">UTF-8</activeCodePage>'
    "</windowsSettings></application>"
)
CONTROLS = r"""
#pragma comment(linker, "\"/manifestdependency:type='win32' \
name='Microsoft.Windows.Common-Controls' version='6.0.0.0' processorArchitecture='*' \
publicKeyToken='6595b64144ccf1df' language='*'\"")
"""
PROJECT = """
cmake_minimum_required(VERSION 3.21)
set(CMAKE_USER_MAKE_RULES_OVERRIDE rules.cmake)
project(p C)
include(CheckCSourceCompiles)
check_c_source_compiles("int main(void) { return FROM_RULES; }" HAS_RULES)
if(NOT HAS_RULES)
  message(FATAL_ERROR "the project's own rules were not read")
endif()
add_executable(a a.c "the app.manifest")
add_library(b MODULE a.c "the app.manifest")
set_target_properties(b PROPERTIES PREFIX "")
add_executable(c a.c)
"""


@pytest.fixture(autouse=True)
def cc(shared_home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.c").write_text("int GetACP(void);\nint main(void) { return GetACP() != 65001; }\n")
    Path("the app.manifest").write_text(UTF8)
    return woa("cc", "-print-prog-name=cc").out.strip()


def manifests(path):
    """By their numbers."""
    with pefile.PE(path) as image:
        kinds = (
            image.DIRECTORY_ENTRY_RESOURCE.entries
            if hasattr(image, "DIRECTORY_ENTRY_RESOURCE")
            else []
        )
        places = {
            name.id: name.directory.entries[0].data.struct
            for kind in kinds
            if kind.id == 24
            for name in kind.directory.entries
        }
        return {id: image.get_data(at.OffsetToData, at.Size) for id, at in places.items()}


def parts(path):
    return [part.tag.partition("}")[2] for part in ElementTree.fromstring(manifests(path)[1])]


@pytest.mark.parametrize("flavour", ["mingw", "clang-cl"])
def test_cmake_embeds_a_manifest_among_the_sources(flavour, tmp_path):
    sdk = ["--sdk", stand_in_sdk("xwin")] if flavour == "clang-cl" else []
    file = export("cmake", tmp_path / "tools", "--device=none", *sdk)
    Path("CMakeLists.txt").write_text(PROJECT)
    Path("rules.cmake").write_text('set(CMAKE_C_FLAGS_INIT "-DFROM_RULES=0")')
    Path("a.c").write_text("int main(void) { return 0; }")
    call("cmake", "-B", "out", "-GNinja", "--toolchain", file, "-DCMAKE_BUILD_TYPE=Release")
    call("cmake", "--build", "out")

    assert b">UTF-8</activeCodePage>" in manifests("out/a.exe")[1]
    assert list(manifests("out/b.dll")) == [2]
    assert manifests("out/c.exe") == {}

    Path("the app.manifest").write_text(ASSEMBLY.format("<description>new</description>"))
    call("cmake", "--build", "out")
    assert "description" in parts("out/a.exe")


def test_manifests_and_the_pragma_are_merged_and_take_effect(cc):
    Path("b.c").write_text(CONTROLS)
    Path("b.manifest").write_text(ASSEMBLY.format("<description>b</description>"), "utf-16")
    Path("copy.manifest").write_text(UTF8)
    call(cc, "a.c", "b.c", "the app.manifest", "b.manifest", "copy.manifest")
    assert parts("a.exe") == ["application", "description", "dependency"]
    woa("run", "a.exe")

    call(cc, "a.c", "b.c", "-fms-extensions")
    assert parts("a.exe") == ["dependency"]
    assert not Path("a.exe.manifest").exists()


def test_a_manifest_may_be_in_a_resource_script_too_but_no_other(cc):
    Path("a.rc").write_text('1 24 "the app.manifest"')
    call(woa("cc", "-print-prog-name=windres").out.strip(), "a.rc", "-o", "rc.o")
    call(cc, "a.c", "rc.o", "the app.manifest")
    assert manifests("a.exe") == {1: UTF8.encode()}

    Path("b.manifest").write_text(ASSEMBLY.format(""))
    assert "another from b.manifest" in attempt(cc, "a.c", "rc.o", "b.manifest").out
    assert not Path("a.exe").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<assembly>", "b.manifest is not valid XML"),
        ("<other/>", "b.manifest has no <assembly>"),
        (UTF8.replace("UTF-8", "Legacy"), "has <application>"),
    ],
)
def test_a_manifest_that_cannot_be_used_is_named(cc, text, cause):
    Path("b.manifest").write_text(text)
    ended = attempt(cc, "a.c", "the app.manifest", "b.manifest")
    assert ended.code and cause in ended.out and "Traceback" not in ended.out


def test_the_linkers_pragma_and_time_stamps(cc):
    def linked(*options):
        call(cc, "a.c", "b.c", *options)
        return pefile.PE(data=Path("a.exe").read_bytes(), fast_load=True)

    Path("b.c").write_text('#pragma comment(linker, "/STACK:" "33554432")')
    assert linked("-Wall", "-Werror").OPTIONAL_HEADER.SizeOfStackReserve == 33554432
    assert linked("-Wl,--no-insert-timestamp").FILE_HEADER.TimeDateStamp == 0
    before = int(time.time())
    assert before <= linked("-Wl,--insert-timestamp").FILE_HEADER.TimeDateStamp <= time.time()


def test_every_definition_file_and_every_excluded_symbol_counts(cc):
    def exported(*words):
        call(cc, "-shared", "b.c", *words, "-o", "b.dll")
        return {one.name for one in exports_of(Path("b.dll"))}

    Path("b.c").write_text("int one, two, three;")
    for name in ("one", "two"):
        Path(f"{name}.def").write_text(f"EXPORTS {name}")
    assert exported("one.def", "two.def") == {"one", "two"}
    assert exported("-Wl,--exclude-symbols=one:two") == {"three"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-nostdinc -includeio.h", "'io.h' file not found"),
        ("-xc++ -nostdinc -includevector", "'vector' file not found"),
        ("--sysroot=/opt/other", "-I and -L"),
        ("-stdlib=libstdc++", "is libc++"),
    ],
)
def test_the_wrappers_own_options_defeat_none_of_the_callers(cc, options, cause):
    ended = attempt(cc, *options.split(), "-c", "a.c")
    assert ended.code and cause in ended.out


def test_another_target_gets_no_macro_of_arm64(cc):
    assert "_M_ARM64" not in call(cc, "--target=x86_64-w64-mingw32", "-dM", "-E", "a.c")
