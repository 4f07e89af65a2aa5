import json
import sys
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import pytest

from tests.support.cache import call
from tests.support.microsoft_sdk import lay_out_sdk
from tests.support.visual_studio import install_stand_in_visual_studio, script, touch
from woa.errors import UsageError, WoaError
from woa.store.pins import load_pins
from woa.system.host import named_host, this_host
from woa.toolchain.export.bazel import bazel_flags, repository_files
from woa.toolchain.toolchain import choose_toolchain
from woa.toolchain.wrappers import Wrapper, write_wrapper

PINS = load_pins()


def here(system="linux", **environ):
    return replace(this_host(), os=system, environ={k: str(v) for k, v in environ.items()})


def install_llvm(folder, exe=""):
    for name in ("clang-cl", "lld-link"):
        script(folder / f"{name}{exe}", "")
    return folder


def test_choosing_writes_nothing(home):
    arm64, x64 = (choose_toolchain(here(), PINS, target=name) for name in ("arm64", "x64"))
    assert arm64.flavour == "mingw"
    assert [pin.name for pin in arm64.pins] == ["zig"]
    assert arm64.tool("cc").is_relative_to(home)
    assert arm64.tool("cc") != x64.tool("cc")
    assert not list(home.iterdir())


@pytest.mark.parametrize("flavour", [None, "clang-cl"])
def test_another_machines_toolchain_has_only_its_paths(flavour):
    toolchain = choose_toolchain(named_host("windows-arm64"), PINS, flavour=flavour)
    paths = [toolchain.tool("cc"), *toolchain.compiler.include_folders]
    assert all(path.is_relative_to(PureWindowsPath(r"C:\woa")) for path in paths)
    assert toolchain.tool("cc").name == "cc.exe"
    assert '"C:/woa/cross/' in repository_files(toolchain)["tools.bzl"]
    assert bazel_flags(toolchain, PureWindowsPath(r"C:\a b"))[0].endswith("=C:/a b")


@pytest.mark.parametrize(
    ("llvm", "arm64", "flavour"),
    [(True, True, "clang-cl"), (False, True, "mingw"), (True, False, "mingw")],
)
def test_windows_takes_clang_cl_only_with_all_that_it_needs(tmp_path, llvm, arm64, flavour):
    host = here("windows", **install_stand_in_visual_studio(tmp_path, arm64=arm64))
    if llvm:
        install_llvm(tmp_path / "Program Files/LLVM/bin", ".exe")
    toolchain = choose_toolchain(host, PINS)
    assert toolchain.flavour == flavour
    assert bool(toolchain.pins) == (flavour == "mingw")
    if flavour == "mingw":
        with pytest.raises(WoaError, match="not found"):
            choose_toolchain(host, PINS, flavour="clang-cl")


def test_the_newest_numbered_clang_cl_is_followed_to_its_folder(tmp_path):
    lay_out_sdk(tmp_path / "sdk", "xwin")
    for version in (9, 19):
        llvm = install_llvm(tmp_path / f"llvm-{version}")
        (tmp_path / f"clang-cl-{version}").symlink_to(llvm / "clang-cl")
    host = here(PATH=tmp_path, WOA_SDK=tmp_path / "sdk")
    assert choose_toolchain(host, PINS).compiler.llvm == tmp_path / "llvm-19"
    assert choose_toolchain(host, PINS, flavour="MinGW").flavour == "mingw"


@pytest.mark.parametrize("layout", ["xwin", "copy"])
def test_an_sdk_is_read_in_either_layout(tmp_path, layout):
    runtime, headers, libraries = lay_out_sdk(tmp_path / "sdk", layout)
    (tmp_path / "sdk/VC/Tools/MSVC/14.9.1").mkdir(parents=True)
    host = here(PATH=install_llvm(tmp_path / "llvm"))

    def read(target="arm64"):
        return choose_toolchain(host, PINS, sdk=tmp_path / "sdk", target=target).compiler.sdk

    assert headers in read().includes
    assert {runtime, libraries} < set(read().libraries)
    assert read().miscased
    touch(tmp_path, headers / "windows.h", libraries / "kernel32.lib")
    assert not read().miscased
    with pytest.raises(UsageError, match="no x64 libraries"):
        read("x64")


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"flavour": "gcc"}, "unknown flavour"),
        ({"target": "x86"}, "unknown target"),
        ({"flavour": "clang-cl"}, "needs Microsoft's headers"),
        ({"sdk": Path("no such folder")}, "does not exist"),
        ({"sdk": Path(__file__).parent}, "has no VC tools"),
        ({"sdk": Path(__file__).parent, "flavour": "mingw"}, "mingw flavour takes no SDK"),
    ],
)
def test_a_bad_choice_is_refused(choice, message):
    with pytest.raises(UsageError, match=message):
        choose_toolchain(here(), PINS, **choice)


def test_a_wrapper_passes_text_as_text(tmp_path):
    odd = "a b'c\"$(d)`e`\\ é\n"
    code = "import json, os, sys; print(json.dumps([os.environ['ODD'], *sys.argv[1:]]))"
    wrapper = Wrapper([sys.executable, "-c", code, odd], {"ODD": odd})
    write_wrapper(tmp_path / "tool", wrapper, this_host())
    assert json.loads(call(tmp_path / "tool", odd, "")) == [odd, odd, odd, ""]
