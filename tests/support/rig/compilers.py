"""A real clang-cl for Windows, and a stand-in for the Visual Studio that Bazel wants beside it."""

import json
import re
import shutil
from pathlib import PureWindowsPath

from tests.support.cache import cached
from tests.support.microsoft_sdk import stand_in_sdk
from tests.support.rig.machine import HOME
from tests.support.rig.parts import HERE, cached_part, compile_for_x64, prepared_toolchain
from tests.support.visual_studio import SDK, TOOLS, touch
from woa.store.pins import load_pins
from woa.store.store import Store
from woa.system.files import write_file
from woa.system.home import Home

_LLVM_TOOLS = {
    "clang-cl": "clang --driver-mode=cl --target=x86_64-pc-windows-msvc",
    "lld-link": "lld-link",
    "llvm-lib": "lib",
}
_PROGRAM_FILES = PureWindowsPath(r"C:\Program Files (x86)")
_STUDIO = "Microsoft Visual Studio/2019/BuildTools"
_VCVARSALL = rf"""@echo off
set arch=x64
if "%1" == "x86_arm64" set arch=arm64
set "VCToolsInstallDir={_PROGRAM_FILES / _STUDIO}\VC\Tools\MSVC\{TOOLS[2019]}"
set "WindowsSdkDir={_PROGRAM_FILES}\Windows Kits\10"
set "INCLUDE=%VCToolsInstallDir%\include;%WindowsSdkDir%\Include\{SDK}\um"
set "LIB=%VCToolsInstallDir%\lib\%arch%;%WindowsSdkDir%\Lib\{SDK}\um\%arch%"
set "PATH=%VCToolsInstallDir%\bin\HostX64\%arch%;%PATH%"
"""
# As much of the C++ library as woa's probe uses.
_STRING = """\
namespace std {
struct string {
  string(const char* text) : text_(text) {}
  bool empty() const { return !*text_; }
  const char* text_;
};
}
"""


def windows_zig():
    """A WOA_HOME with the pinned zig for Windows. Wine takes ten times as long to unpack it."""
    pin = load_pins().find("zig", "windows-x64")
    name = f"zig-{pin.version}-for-windows"
    return cached(name, lambda folder: Store(Home(folder)).install([pin]))


def add_compiler(machine, target):
    """Give a machine zig, and a runtime that was built here: under Wine that takes minutes."""
    machine.add(windows_zig() / "tools", HOME / "tools")
    sysroot = prepared_toolchain(target, cxx=True).compiler.sysroot
    machine.add(sysroot / "lib", HOME / "cross" / sysroot.name / "lib")


def llvm_root():
    """LLVM's layout, over the clang and lld inside zig."""
    return cached_part("llvm", _install_llvm, "compilers.py", "programs")


def program_files():
    """The contents of Program Files (x86), with Visual Studio 2019 and a Windows SDK."""
    return cached_part("visual-studio", _install_visual_studio, "compilers.py", "programs")


def _install_llvm(root):
    (root / "bin").mkdir()
    (root / "bin/zig.exe").hardlink_to(next(windows_zig().glob("tools/**/zig.exe")))
    for name, words in _LLVM_TOOLS.items():
        program = root / f"bin/{name}.exe"
        compile_for_x64(f'-DTOOL="{words}"', HERE / "programs/forward.c", "-o", program)
    # Bazel links this library, of which the miniature needs nothing.
    version = re.search(r"version (\S+)", compile_for_x64("--version"))[1]
    builtins = root / f"lib/clang/{version}/lib/windows/clang_rt.builtins-x86_64.lib"
    write_file(builtins, "!<arch>\n")


def _install_visual_studio(root):
    studio, tools = root / _STUDIO, root / _STUDIO / "VC/Tools/MSVC" / TOOLS[2019]
    for arch in ("x64", "arm64"):
        sdk = stand_in_sdk("copy", arch)
        shutil.copytree(sdk / "VC", studio / "VC", dirs_exist_ok=True)
        shutil.copytree(sdk / "Windows Kits", root / "Windows Kits", dirs_exist_ok=True)
    write_file(tools / "include/string", _STRING)
    write_file(studio / "VC/Auxiliary/Build/vcvarsall.bat", _VCVARSALL.replace("\n", "\r\n"))
    touch(root / "Windows Kits/10", f"bin/{SDK}/x64/rc.exe")

    vswhere = root / "Microsoft Visual Studio/Installer/vswhere.exe"
    instance = {"installationPath": str(_PROGRAM_FILES / _STUDIO), "installationVersion": "16.11"}
    write_file(vswhere.with_suffix(".exe.json"), json.dumps([instance]))
    compile_for_x64(HERE / "programs/answer.c", "-o", vswhere)
    # Bazel looks for Microsoft's tools, and expects the linker to fail when it has no arguments.
    for arch in ("x64", "arm64"):
        for name in ("cl", "lib", "link", "ml64", "undname"):
            write_file(tools / f"bin/HostX64/{arch}/{name}.exe", vswhere.read_bytes())
