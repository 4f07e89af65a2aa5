"""Each exported toolchain builds a DLL, an archive and two tests, of which one must fail."""

import re
import shutil
import sys

import pytest

from tests.support.cache import call
from tests.support.cross import PROJECT, attempt, bazel_server, export, home_with_a_space
from tests.support.microsoft_sdk import stand_in_sdk
from woa.formats.pe import machine_of

pytestmark = pytest.mark.slow
FLAVOURS = ("mingw", "clang-cl")


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("WOA_HOME", str(home_with_a_space()))
    return shutil.copytree(PROJECT, tmp_path / "my project")


def options_for(flavour, layout):
    return ["--sdk", stand_in_sdk(layout)] if flavour == "clang-cl" else []


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_cmake(project, tmp_path, monkeypatch, flavour):
    file = export("cmake", tmp_path / "the toolchain", *options_for(flavour, "copy"))
    monkeypatch.delenv("WOA_HOME")
    library = tmp_path / "a prefix/lib/own.lib"
    library.parent.mkdir(parents=True)
    library.touch()
    build = tmp_path / "the build"
    settings = [f"-DCMAKE_TOOLCHAIN_FILE={file}", f"-DCMAKE_PREFIX_PATH={library.parent.parent}"]
    settings += ["-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON"]

    said = call("cmake", "-S", project, "-B", build, "-G", "Ninja", *settings)
    call("cmake", "--build", build)
    tested = attempt("ctest", "--test-dir", build, "-V").out

    assert f"Found: HOST_HEADER-NOTFOUND {library}" in said
    assert machine_of(build / "passes.exe") == "arm64"
    passed = re.findall(r"(\w+) \.+ +Passed", tested)
    assert passed == ["passes", "by_name", "by_file", "by_path", "on_host"], tested
    assert "<><a;b><${c}>" in tested
    assert re.search(r"fails \.+\*+Failed", tested), tested


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_meson(project, tmp_path, flavour):
    file = export("meson", tmp_path / "Sam's toolchain", *options_for(flavour, "xwin"))
    meson, build = [sys.executable, "-m", "mesonbuild.mesonmain"], tmp_path / "the build"

    call(*meson, "setup", build, project, "--cross-file", file, "--buildtype=release")
    tested = attempt(*meson, "test", "-C", build, "--timeout-multiplier=10").out

    assert re.search(r"passes +OK", tested), tested
    assert re.search(r"fails +FAIL .* exit status 3", tested), tested
    assert machine_of(build / "passes.exe") == "arm64"


@pytest.mark.parametrize("version", [4, 7])
@pytest.mark.extended
def test_bazel(project, tmp_path, version):
    # Bazel 4.2 refuses a workspace with a space in its path.
    workspace = project.rename(tmp_path / "workspace")
    with bazel_server(version, workspace, tmp_path / "output") as bazel:
        for flavour in FLAVOURS:
            folder = export("bazel", tmp_path / f"the {flavour}", *options_for(flavour, "copy"))
            bazelrc = folder / f"bazel{version}.bazelrc"

            tested = bazel(bazelrc, "test", "--config=woa-offline", "--test_output=errors", "//...")

            assert re.search(r"//:passes +PASSED", tested.out), tested.out[-6000:]
            assert re.search(r"//:a'b +PASSED", tested.out), tested.out[-6000:]
            assert re.search(r"//:fails +FAILED", tested.out), tested.out[-6000:]
            output = workspace / "bazel-out/arm64_windows-fastbuild/bin"
            assert machine_of(output / "answer.dll") == "arm64"
