"""The tensorflow recipe's compiler and linker options, given to real clang-cl and lld-link."""

import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.cache import call
from woa.builders.choose import load_project
from woa.system.host import this_host

pytestmark = pytest.mark.slow
COMPILE = ["clang-cl-19", "--target=aarch64-pc-windows-msvc", "/c", "/Zl", "/GS-", "a.c"]
LINK = ["lld-link-19", "/dll", "/noentry", "/DEBUG", "a.obj"]


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return load_project("tensorflow", replace(this_host(), os="windows", arch="arm64", live=False))


def test_fastbuild_has_no_debug_information_and_still_leaves_its_pdb(project):
    options = re.findall(r"(?m)^build --copt=(\S+)", Path(project.recipe.bazel.rc).read_text())
    Path("a.c").write_text("struct telltale { int a; } one;\n")

    def pdb(*more):
        # Bazel's own options for fastbuild come before the user's.
        call(*COMPILE, "/Od", "/Z7", *more)
        call(*LINK)
        return Path("a.pdb").read_bytes()

    assert b"telltale" in pdb()
    assert b"telltale" not in pdb(*options)


@pytest.mark.parametrize("option", ["--linkopt=", "--host_linkopt="])
def test_the_linker_finds_the_library_that_pyconfig_h_names(project, option):
    flags = project.placeholders.words(project.recipe.bazel.flags)
    options = [flag.removeprefix(option) for flag in flags if flag.startswith(option)]
    library = Path(project.workspace.venv.root, "libs/python310.lib")
    library.parent.mkdir(parents=True)
    Path("python.def").write_text("LIBRARY python310\nEXPORTS\nPy_Initialize\n")
    call("llvm-dlltool-19", "-m", "arm64", "-d", "python.def", "-l", library)
    Path("a.c").write_text('#pragma comment(lib, "python310.lib")\nint one;\n')
    call(*COMPILE)

    assert "python310.lib" in subprocess.run(LINK, capture_output=True, text=True).stderr
    call(*LINK, *options)
