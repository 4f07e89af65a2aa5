"""The punctuation that an export does not refuse reaches the compiler as it is."""

import sys

import pytest

from tests.support.cache import call
from tests.support.cli import woa
from tests.support.cross import export
from woa.formats.pe import machine_of

pytestmark = pytest.mark.slow
ODD = "é 'a' $b #c [d] (e) {f} &g %h @i@ `j` =,~!^+"
FILES = {
    "a.c": "#include <Windows.h>\nint main(void) { return 0; }\n",
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(a C)\nadd_executable(a a.c)\n",
    "meson.build": "project('a', 'c')\nexecutable('a', 'a.c')\n",
}


def test_cmake_meson_and_the_triplets_tools(tmp_path, shared_home, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    woa("cc", "a.c", "-o", "first.exe")
    # A copy of the sysroot, as that holds a map with the home's path.
    home = tmp_path / ODD
    (home / "cross").mkdir(parents=True)
    (home / "tools").symlink_to(shared_home / "tools")
    call("cp", "-a", *shared_home.glob("cross/sysroot*-arm64-*"), home / "cross")
    monkeypatch.setenv("WOA_HOME", str(home))
    cmake, meson = (export(name, home / name, "--device=none") for name in ("cmake", "meson"))
    export("autotools", home / "autotools", "--device=none")

    call("cmake", "-B", "cmake", "-G", "Ninja", f"-DCMAKE_TOOLCHAIN_FILE={cmake}")
    call(sys.executable, "-m", "mesonbuild.mesonmain", "setup", "meson", "--cross-file", meson)
    call(home / "autotools/bin/aarch64-w64-mingw32-gcc", "a.c", "-o", "a.exe")
    for folder in ("cmake", "meson"):
        call("ninja", "-C", folder)

    assert {machine_of(tmp_path / at / "a.exe") for at in ("cmake", "meson", ".")} == {"arm64"}
