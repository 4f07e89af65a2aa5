"""--library and --patches, from the command line to ARM64 Python."""

import zipfile

import pytest

from tests.support.arm64_python import arm64_python
from tests.support.cli import woa
from tests.support.pe import pe_bytes
from tests.support.wheelhouse import (
    extension_module,
    fill,
    isolate_pip,
    make_sdist,
    make_wheel,
    origins,
    sdist_giving,
    write_project,
)
from woa.errors import UsageError
from woa.prefix.libraries import Libraries
from woa.python.build.quirks import settings_for
from woa.python.model import BuildOptions, parse_config_settings

LIBRARY = {
    "woa.toml": "[cmake]\n",
    "CMakeLists.txt": """
cmake_minimum_required(VERSION 3.18)
project(deep C)
add_library(inner SHARED inner.c)
add_library(deep SHARED deep.c)
target_link_libraries(deep PRIVATE inner)
install(TARGETS deep inner)
install(FILES deep.h TYPE INCLUDE)
install(FILES deep.pc DESTINATION lib/pkgconfig)
""",
    "inner.c": "int inner(void) { return 40; }",
    "deep.c": "int inner(void); int deep(void) { return inner() + 2; }",
    "deep.h": "int deep(void);",
    "deep.pc": "prefix=/woa\nName: deep\nDescription: d\nVersion: 1\nLibs: -L/woa/lib -ldeep\n",
}
ANSWER = "#include <deep.h>\nint answer(void) { return deep(); }\n"
USERS = {
    "first": {
        "setup.py": "from setuptools import Extension, setup\n"
        "module = Extension('first.first', ['m.c', 'a.c'], libraries=['deep'])\n"
        "setup(name='first', version='1.0', packages=['first'], ext_modules=[module])",
        "first/__init__.py": "from .first import get",
    },
    "second": {
        "pyproject.toml": '[build-system]\nrequires = ["meson-python"]\nbuild-backend = "mesonpy"',
        "meson.build": "project('second', 'c', version: '1.0')\n"
        "import('python').find_installation(pure: false).extension_module(\n"
        "'second', 'm.c', 'a.c', dependencies: dependency('deep'), install: true)",
    },
    "third": {
        "pyproject.toml": '[build-system]\nrequires = ["scikit-build-core"]\n'
        'build-backend = "scikit_build_core.build"\n[project]\nname = "third"\nversion = "1.0"',
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.18)\nproject(third C)\n"
        "find_package(Python3 REQUIRED COMPONENTS Development.Module)\n"
        "find_library(DEEP deep REQUIRED)\npython3_add_library(third m.c a.c WITH_SOABI)\n"
        "target_link_libraries(third PRIVATE ${DEEP})\ninstall(TARGETS third DESTINATION .)",
    },
}
PATCH = (
    "--- a/build.py\n+++ b/build.py\n@@ -1 +1,2 @@\n-raise SystemExit('unpatched')\n+import os\n"
)
PATCH += "+assert os.environ['WANTED'] == 'VALUE'\n"


@pytest.mark.slow
@pytest.mark.extended
def test_each_backend_links_a_library_whose_dlls_go_into_the_wheel(tmp_path, shared_home):
    library, out = tmp_path / "my library", tmp_path / "out"
    woa("build", write_project(tmp_path / "deep", LIBRARY), "-o", library)
    woa("clean", tmp_path / "deep")
    for name, files in USERS.items():
        make_sdist(tmp_path / "links", name, files | {"m.c": extension_module(name), "a.c": ANSWER})
    root = ["--python-root", arm64_python()]
    options = [*root, "--library", library, "--find-links", tmp_path / "links"]
    sdists, env = sorted((tmp_path / "links").iterdir()), {"SOURCE_DATE_EPOCH": "1700000000"}
    woa("wheelhouse", *sdists, *options, "-o", out, env=env)
    wheels = sorted(out.glob("*.whl"))
    for wheel in wheels:
        assert sum(name.endswith(".dll") for name in zipfile.ZipFile(wheel).namelist()) == 2
    code = "import first, second, third; print(first.get(), second.get(), third.get())"
    arguments = [*root, "--device", "emulator", *(f"--with={wheel}" for wheel in wheels)]
    assert woa("python", *arguments, "--", "-c", code).out.split() == ["42"] * 3
    woa("wheelhouse", sdists[0], *options, "-o", tmp_path / "again", env=env)
    assert (tmp_path / "again" / wheels[0].name).read_bytes() == wheels[0].read_bytes()


@pytest.mark.slow
def test_a_users_patches_and_settings_reach_the_build_and_a_change_builds_again(
    tmp_path, monkeypatch
):
    isolate_pip(monkeypatch)
    sdist_giving(
        tmp_path, make_wheel(tmp_path / "made", "my-lib"), "raise SystemExit('unpatched')\n"
    )
    options = {"find_links": [tmp_path], "build": BuildOptions(patches=tmp_path / "patches")}

    def fill_with(patched_for, given):
        settings = f'[[cross]]\npatches = ["a.patch"]\nenvironment.WANTED = "{given}"\n'
        files = {"a.patch": PATCH.replace("VALUE", patched_for), "wheelhouse.toml": settings}
        write_project(tmp_path / "patches/My_Lib", files)
        return fill(tmp_path / "out", "my-lib", **options)

    assert origins(fill_with("1", "1")) == {"my-lib 1.0": "cross-built"}
    assert origins(fill_with("1", "1")) == {"my-lib 1.0": "found"}
    assert not fill_with("2", "1").ok
    assert origins(fill_with("2", "2")) == {"my-lib 1.0": "cross-built"}


def test_the_users_settings_follow_woas_unless_they_turn_those_off(tmp_path):
    options = BuildOptions(
        patches=tmp_path, config_settings=parse_config_settings(["a=1", "a=b=2"])
    )
    write_project(tmp_path / "numpy", {"mine.patch": ""})
    settings = settings_for("numpy", "1.26.4", options, cross=True)
    assert settings.patches[1:] and settings.patches[-1] == str(tmp_path / "numpy/mine.patch")
    assert settings.config_settings == {"a": ("1", "b=2")}
    write_project(tmp_path / "numpy", {"wheelhouse.toml": "built-in = false"})
    assert not settings_for("numpy", "1.26.4", options, cross=True).patches


@pytest.mark.parametrize(
    ("files", "option", "id"),
    [
        ({"readme": ""}, "libraries", "bad-library"),
        ({"lib/a.a": "", "bin/a.dll": pe_bytes("x64")}, "libraries", "bad-library"),
        ({"a.patch": ""}, "patches", "bad-patches"),
        ({"a/wheelhouse.toml": "[[cross]]\npatch = []"}, "patches", "unknown-key"),
        ({"a/wheelhouse.toml": '[[cross]]\nversions = "1.0"'}, "patches", "bad-value"),
        ({"a/wheelhouse.toml": "schema = 2"}, "patches", "newer-schema"),
    ],
)
def test_a_bad_folder_is_refused_at_the_start(tmp_path, files, option, id):
    folder = write_project(tmp_path / "given", files)
    options = BuildOptions(**{option: [folder] if option == "libraries" else folder})
    with pytest.raises(UsageError) as caught:
        fill(tmp_path / "out", "six", build=options)
    assert caught.value.id == id
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("prefix", ["/woa", "${pcfiledir}/../.."])
def test_a_pc_file_is_moved_to_where_the_library_is(tmp_path, prefix):
    text = f"prefix={prefix}\nlibdir={prefix}/lib\nCflags: -I{prefix}/include -I/woad\n"
    library = write_project(tmp_path / "a b", {"lib/pkgconfig/a.pc": text})
    Libraries((library,)).write_pkg_config(tmp_path / "pc")
    assert (tmp_path / "pc/a.pc").read_text() == text.replace(
        f"{prefix}/", f"{tmp_path}/a\\ b/"
    ).replace(f"={prefix}\n", f"={tmp_path}/a\\ b\n")
