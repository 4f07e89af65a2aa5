"""Real cross builds. The x64 twin of each ARM64 wheel is imported under Wine."""

import zipfile

import pytest

from tests.support.cache import call
from tests.support.cli import woa
from tests.support.pinned import digest, write_pins, zip_of
from tests.support.server import Server
from tests.support.wheelhouse import (
    extension_module,
    fill,
    make_sdist,
    make_wheel,
    sdist_giving,
    unpack_all,
)
from tests.support.wine import windows_path, windows_python, wine_python, wine_woa
from woa.formats.pe import imports_of, machine_of
from woa.python.build.cross.tagging import is_cross_built
from woa.store.pins import load_pins
from woa.store.store import Store
from woa.system.host import this_host
from woa.system.progress import SILENT
from woa.toolchain.toolchain import choose_toolchain, prepare

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("shared_home")]

MODULE = (
    extension_module("NAME")
    + """
_Static_assert(sizeof(Py_ssize_t) == 8 && sizeof(long) == 4 && PY_MINOR_VERSION == 10, "target");
"""
)
THROWER = """
#include <stdexcept>
#include <string>
extern "C" int answer() {
    try { throw std::runtime_error("42"); }
    catch (const std::exception &error) { return std::stoi(error.what()); }
}
"""
RANDOM_NUMBERS = """
unsigned char SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *to, long long n) { return SystemFunction036(to, n); }
"""
CHOOSY_SETUP = """
import os, platform, sys
from setuptools import Extension, setup
assert (sys.platform, os.name, platform.system()) == ("win32", "nt", "Windows")
assert sys.version_info[:2] == (3, 10) and platform.python_version_tuple()[1] == "10"
assert sys.version.startswith("3.10.") and "64 bit" in sys.version
options = dict(extra_compile_args=["/O2", "/EHsc", "/DVALUE=7"], extra_link_args=["ws2_32.lib"])
module = Extension("choosy", ["m.c", "answer.c"], py_limited_api=True, **options)
setup(name="choosy", version="1.0", ext_modules=[module])
"""
MESON_FILES = {
    "pyproject.toml": '[build-system]\nrequires = ["meson-python"]\nbuild-backend = "mesonpy"\n',
    "meson.build": "project('mesonic', 'c', 'cpp', version: '1.0')\n"
    "python = import('python').find_installation(pure: false)\n"
    "python.extension_module('mesonic', 'm.c', 'answer.cpp', install: true)\n",
    "m.c": MODULE.replace("NAME", "mesonic"),
    "answer.cpp": THROWER,
}


def run_under_wine(folder, code):
    return wine_python("-S", "-c", code, version="3.10", path=[unpack_all(folder)]).out.split()


def test_wrapt_and_markupsafe_for_arm64(tmp_path):
    root = ["--python", "3.10", "--python-root", windows_python("3.10")]
    woa("wheelhouse", "wrapt==1.14.1", "markupsafe==2.1.5", *root, "-o", tmp_path)
    wheels = list(tmp_path.glob("*-cp310-cp310-win_arm64.whl"))
    assert list(map(is_cross_built, wheels)) == [True, True]
    modules = sorted(unpack_all(tmp_path).rglob("*.pyd"))
    assert [module.name for module in modules] == [
        "_speedups.cp310-win_arm64.pyd",
        "_wrappers.cp310-win_arm64.pyd",
    ]
    for module in modules:
        assert machine_of(module) == "arm64"
        assert "python310.dll" in imports_of(module)


@pytest.mark.extended
def test_their_x64_twins_run_and_headers_come_from_the_pin(tmp_path):
    root = windows_python("3.10")
    files = [root / "python.exe", root / "python310.dll", *(root / "include").rglob("*.h")]
    package = zip_of({f"tools/{path.relative_to(root)}": path.read_bytes() for path in files})
    (tmp_path / "python.nupkg").write_bytes(package)
    with Server(tmp_path) as server:
        pin = {"name": "python", "version": "3.10.99", "platform": "windows-x64"}
        pin |= {"urls": [server.url("python.nupkg")], "sha256": digest(package)}
        write_pins(tmp_path / "pins.toml", pin | {"marker": "python.exe"})
        report = woa(
            *("wheelhouse", "wrapt==1.14.1", "markupsafe==2.1.5", "--platform", "win_amd64"),
            *("--no-binary", "wrapt", "--no-binary", "markupsafe", "--python", "3.10"),
            *("--pins", tmp_path / "pins.toml", "-o", tmp_path / "out", "--json"),
        ).json
    woa("toolchain", "remove", "python", "--platform=windows-x64", "--pins", tmp_path / "pins.toml")
    assert [wheel["origin"] for wheel in report["wheels"]] == ["cross-built"] * 2
    code = (
        "from markupsafe._speedups import escape; from wrapt._wrappers import ObjectProxy;"
        "print(escape('<&>'), ObjectProxy(2**40) + 1)"
    )
    assert run_under_wine(tmp_path / "out", code) == ["&lt;&amp;&gt;", str(2**40 + 1)]


@pytest.mark.long
def test_meson_with_cxx_and_a_setup_script_that_asks_where_it_is(tmp_path):
    links = tmp_path / "links"
    make_sdist(links, "mesonic", MESON_FILES)
    sources = {"m.c": MODULE.replace("NAME", "choosy"), "answer.c": "int answer() {return VALUE;}"}
    make_sdist(links, "choosy", {"setup.py": CHOOSY_SETUP, **sources})
    options = {"find_links": [links], "python_root": windows_python("3.10")}
    fill(tmp_path / "x64", "mesonic", "choosy", platform="win_amd64", **options).raise_failures()
    code = "import mesonic, choosy; print(mesonic.get(), choosy.get())"
    assert run_under_wine(tmp_path / "x64", code) == ["42", "7"]
    fill(tmp_path / "arm64", "mesonic", **options).raise_failures()
    assert machine_of(unpack_all(tmp_path / "arm64") / "mesonic.cp310-win_arm64.pyd") == "arm64"


def test_numpys_headers_are_those_of_windows(tmp_path):
    setup = (
        "import numpy; from setuptools import Extension, setup\n"
        "module = Extension('user', ['m.c'], [numpy.get_include()])\n"
        "setup(name='user', version='1.0', ext_modules=[module])"
    )
    check = "#include <numpy/npy_common.h>\nint answer() { _Static_assert(NPY_SIZEOF_LONG == 4); }"
    files = {
        "pyproject.toml": '[build-system]\nrequires = ["setuptools", "numpy"]\n',
        "setup.py": setup,
        "m.c": MODULE.replace("NAME", "user") + check,
    }
    sdist = make_sdist(tmp_path, "user", files)
    fill(tmp_path / "out", sdist, python_root=windows_python("3.10")).raise_failures()
    assert machine_of(unpack_all(tmp_path / "out") / "user.cp310-win_arm64.pyd") == "arm64"


def test_an_extension_that_is_dropped_in_silence_is_a_failure(tmp_path):
    setup = (
        "from setuptools import Extension, setup\n"
        "setup(name='quiet', version='1.0', py_modules=['quiet'],\n"
        "      ext_modules=[Extension('_quiet', ['fast.c'], optional=True)])"
    )
    files = {"setup.py": setup, "quiet.py": "", "fast.c": "#include <sys/epoll.h>\n"}
    sdist = make_sdist(tmp_path, "quiet", files)
    (failure,) = fill(tmp_path / "out", sdist, python_root=windows_python("3.10")).failures
    assert "without _quiet" in failure.first_error
    assert "'sys/epoll.h' file not found" in failure.first_error
    assert not list((tmp_path / "out").iterdir())
    assert zipfile.is_zipfile(failure.fix.rpartition(": ")[2])


@pytest.mark.extended
def test_woa_itself_on_windows(tmp_path):
    # uv needs a DLL that Wine 8 lacks, for its random numbers.
    (tmp_path / "random.c").write_text(RANDOM_NUMBERS)
    host = this_host()
    toolchain = choose_toolchain(host, load_pins(), flavour="mingw", target="x64")
    prepare(toolchain, Store(host.home), SILENT, cxx=False)
    call(toolchain.tool("cc"), "-shared", "random.c", "-o", "bcryptprimitives.dll", cwd=tmp_path)
    links = tmp_path / "my links"
    make_wheel(links, "app", requires=["pure"])
    sdist_giving(links, make_wheel(tmp_path, "pure"))
    folders = [tmp_path, windows_python() / "Library/bin"]
    env = {"WOA_HOME": windows_path(tmp_path / "my home")}
    env["WINEPATH"] = ";".join(map(windows_path, folders))
    options = ["--offline", "--find-links", "my links", "-o", "out", "--json"]
    report = wine_woa("wheelhouse", "app", *options, env=env, cwd=tmp_path).json
    assert [wheel["origin"] for wheel in report["wheels"]] == ["found", "cross-built"]
