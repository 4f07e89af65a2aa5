"""What real tools print when they are made to fail."""

import os
import sys
import zipfile

import pytest

from tests.support.logs import cause, explain, output_of
from tests.support.wine import wine_python

pytestmark = pytest.mark.slow
ARM, X64 = "--target=aarch64-pc-windows-msvc", "--target=x86_64-pc-windows-msvc"
BUILD = """
genrule(name = "noisy", outs = ["n"], cmd = "echo 'error: cannot find git; FAILED' >&2; touch $@")
genrule(name = "no_patch", outs = ["p"], cmd = "PATH=/nowhere; patch -p1")
genrule(name = "full", outs = ["f"], cmd = "echo data > /dev/full")
genrule(name = "odd", outs = ["o"], srcs = ["n"], cmd = "echo the widget is bent; exit 3")
genrule(name = "compile", outs = ["c"], srcs = ["n", "bad.cc"], cmd = "clang-cl-19 /c bad.cc")
genrule(name = "pypi", outs = ["w"], srcs = ["@pypi//wheel"], cmd = "touch $@")
genrule(name = "cpu", outs = ["u"], srcs = ["@cpuinfo//:impl"], cmd = "touch $@")
"""
CPUINFO = """
package(default_visibility = ["//visibility:public"])
config_setting(name = "windows_x86_64", values = {"cpu": "x64_windows"})
filegroup(name = "impl", srcs = select({":windows_x86_64": []}))
"""


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


@pytest.fixture(scope="module")
def bazel(tmp_path_factory):
    root = tmp_path_factory.mktemp("bazel")
    tree = root / "tree"
    repositories = ("pypi", "cpuinfo", "rules_cc", "rules_java")
    workspace = 'load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")\n'
    for name in repositories:
        workspace += f'local_repository(name = "{name}", path = "../{name}")\n'
    for name, archive in (("changed", "tree/bad.cc"), ("gone", "gone.zip")):
        where = f'urls = ["{(root / archive).as_uri()}"], type = "zip"'
        workspace += f'http_archive(name = "{name}", {where}, sha256 = "{"0" * 64}")\n'
    forward = "def {0}(**attributes):\n    native.{0}(**attributes)\n".format
    write(root, {f"{name}/{file}": "" for name in repositories for file in ("WORKSPACE", "BUILD")})
    write(
        root,
        {
            "cpuinfo/BUILD": CPUINFO,
            "rules_cc/cc/BUILD": "",
            "rules_cc/cc/defs.bzl": "".join(map(forward, ("cc_toolchain", "cc_toolchain_suite"))),
            "rules_java/java/BUILD": "",
            "rules_java/java/defs.bzl": "".join(
                map(forward, ("java_binary", "java_import", "java_runtime", "java_toolchain"))
            ),
            "tree/WORKSPACE": workspace,
            "tree/BUILD": BUILD,
            "tree/bad.cc": "int main() { return nothing; }\n",
        },
    )
    env = {name: value for name, value in os.environ.items() if name != "JAVA_HOME"}
    start = ["bazel", f"--output_user_root={root / 'out'}", "--nohome_rc"]

    def run(*arguments, fails=True):
        flags = ["build", "--spawn_strategy=local"]
        return output_of(*start, *flags, *arguments, fails=fails, cwd=tree, env=env)

    yield run
    output_of(*start, "shutdown", fails=False, cwd=tree, env=env)


BAZEL_CASES = {
    "patch-missing": (["//:no_patch", "--verbose_failures"], "patch: command not found"),
    "disk-full": (["//:full"], "No space left on device"),
    "archive-checksum": (["@changed//:all"], "Checksum was"),
    "download-failed": (["@gone//:all"], "Error downloading"),
    "msys-path-conversion": (["/src:bazel.exe"], "/src:bazel.exe"),
    "wrong-bazel-version": (["--enable_bzlmod", "//:noisy"], "Unrecognized option"),
    "cpuinfo-no-windows-arm64": (["//:cpu"], "Configurable attribute"),
}


# One test, so that one worker starts one server.
@pytest.mark.extended
def test_bazel(bazel):
    success = bazel("//:noisy", fails=False)
    assert b"error: cannot find git" in success
    assert cause(success) == "none"
    for expected, (arguments, words) in BAZEL_CASES.items():
        log = bazel(*arguments)
        assert (cause(log), words in explain(log).first_error) == (expected, True), log.decode()
    assert explain(bazel("//:odd")).first_error == "the widget is bent"
    for looks in ([], ["--color=yes", "--curses=yes", "--show_timestamps", "--subcommands"]):
        log = bazel("//:compile", "--verbose_failures", *looks)
        assert cause(log) == "name-undeclared"
        assert explain(log).first_error.startswith("bad.cc(1,21): error: use of undeclared")
    # The same words on Linux have another cause.
    log = bazel("//:pypi")
    assert cause(log) == "bazel-label-missing"
    assert cause(log.replace(b"ERROR: /", b"ERROR: C:/")) == "hermetic-pip-empty-on-arm64"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("#include <emmintrin.h>", "x86-intrinsics-on-arm64"),
        ("#include <unistd.h>", "posix-header-missing"),
        ("#include <Windows.h>", "windows-sdk-missing"),
        (
            '#pragma clang diagnostic error "-Wimplicit"\nint x = _CountOneBits(1);',
            "clang-missing-arm64-intrinsic",
        ),
        ("#pragma clang __debug parser_crash", "clang-arm64-crash"),
        ('#include "absent.h"', "header-missing"),
        ("int f() { return undeclared; }", "name-undeclared"),
    ],
)
def test_clang_cl(tmp_path, source, expected):
    write(tmp_path, {"a.cc": source + "\n"})
    flags = ["-fcolor-diagnostics", "-fno-crash-diagnostics"]
    env = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}
    assert cause(output_of("clang-cl-19", ARM, *flags, "/c", "a.cc", env=env)) == expected


def test_clang_warnings_that_quote_frightening_code(tmp_path):
    code = 'void f() { const char *unused = "x.cc(1): fatal error C1060: FAILED"; }\n'
    write(tmp_path, {"errors.cc": code + '#pragma message("No space left on device")\n'})
    log = output_of("clang-cl-19", ARM, "/W4", "/c", "errors.cc", fails=False)
    assert b"C1060" in log
    assert cause(log) == "none"


def test_lld_link(tmp_path):
    write(tmp_path, {"a.c": "int Py_Main(); int start() { return Py_Main(); }"})
    write(tmp_path, {"python.c": "int Py_Main() { return 0; }"})
    output_of("clang-cl-19", ARM, "/Zl", "/c", "a.c", "/Foarm.obj", fails=False)
    output_of("clang-cl-19", X64, "/Zl", "/c", "python.c", "/Fox64.obj", fails=False)
    # A static library: lld-link 19 takes an x64 import library without a word.
    output_of("llvm-lib-19", "x64.obj", "/out:python310.lib", fails=False)
    link = ["lld-link-19", "/machine:arm64", "/entry:start", "/subsystem:console"]
    assert cause(output_of(*link, "x64.obj")) == "machine-type-conflict"
    assert cause(output_of(*link, "arm.obj", "python310.lib")) == "x64-python-on-arm64"
    assert cause(output_of(*link, "arm.obj", "python310_d.lib")) == "python-import-lib-missing"
    assert cause(output_of(*link, "arm.obj", "kernel32.lib")) == "windows-sdk-missing"
    assert "undefined symbol: Py_Main" in explain(output_of(*link, "arm.obj")).first_error


def test_pip(tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--target", "site"]
    assert cause(output_of(*pip, "tensorflow-io-gcs-filesystem")) == "gcs-filesystem-no-wheel"
    assert "release of gast " in explain(output_of(*pip, "gast")).findings[0].message
    zipfile.ZipFile("a-1-cp310-cp310-win_arm64.whl", "w").close()
    assert cause(output_of(*pip, "a-1-cp310-cp310-win_arm64.whl")) == "wheel-tag-mismatch"
    backend = 'requires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
    write(tmp_path, {"p/pyproject.toml": f"[build-system]\n{backend}", "p/backend.py": "1 / 0"})
    assert explain(output_of(*pip, "./p")).first_error == "ZeroDivisionError: division by zero"


def test_uv():
    uv = [sys.executable, "-m", "uv", "pip", "install", "--no-index", "--no-cache", "-t", "site"]
    uv += ["--python", sys.executable]
    assert cause(output_of(*uv, "tensorflow-io-gcs-filesystem")) == "gcs-filesystem-no-wheel"


def test_cmake_and_ninja(tmp_path):
    project = """
        cmake_minimum_required(VERSION 3.20)
        project(p NONE)
        find_package(Absent QUIET)
        message(WARNING "error: this only looks bad")
        if(STOP)
            message(FATAL_ERROR "the flux capacitor is missing")
        endif()
        add_custom_target(generate ALL COMMAND ${PYTHON} -c "import keras_preprocessing")
    """
    write(tmp_path, {"CMakeLists.txt": project})
    configure = ["cmake", "-G", "Ninja", "-B", "out", f"-DPYTHON={sys.executable}"]
    assert cause(output_of(*configure, fails=False)) == "none"
    assert cause(output_of("cmake", "--build", "out")) == "keras-preprocessing-missing"
    stopped = explain(output_of(*configure, "-DSTOP=1"))
    assert stopped.first_error.startswith("CMake Error at CMakeLists.txt:7")
    assert stopped.first_error.endswith("(message): the flux capacitor is missing")


def test_unzip_on_an_empty_runfiles_zip(tmp_path):
    write(tmp_path, {"simple_console_for_windows.zip": "", "six.whl": ""})
    assert cause(output_of("unzip", "-o", "-q", "simple_console_for_windows.zip")) == "zip-over-4gb"
    assert cause(output_of("unzip", "six.whl")) == "archive-unreadable"


def test_git_and_patch(tmp_path):
    patch = "--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n one\n-two\n+three\n"
    write(tmp_path, {"f": "one\r\ntwo\r\n", "p.patch": patch})
    assert cause(output_of("patch", "-p1", "-i", "p.patch")) == "patch-crlf"
    assert explain(output_of("git", "apply", "p.patch")).first_error == "error: patch failed: f:1"
    assert explain(output_of("git", "clone", "absent")).first_error.startswith("fatal: repository")


def test_python_tests(tmp_path):
    tests = """
import logging, traceback, unittest
class T(unittest.TestCase):
    def test_noisy(self):
        try:
            raise ValueError("expected")
        except ValueError:
            traceback.print_exc()
    def test_wrong(self):
        self.assertEqual(1, 2)
"""
    write(tmp_path, {"t.py": tests})
    for runner in (["unittest", "t"], ["pytest", "-s", "t.py"], ["pytest", "-vv", "-s", "t.py"]):
        run = [sys.executable, "-m", *runner]
        assert cause(output_of(*run, "-k", "noisy", fails=False)) == "none"
        assert explain(output_of(*run)).first_error.endswith("AssertionError: 1 != 2")
    crash = [sys.executable, "-X", "faulthandler", "-c", "import ctypes; ctypes.string_at(0)"]
    assert explain(output_of(*crash)).first_error == "Fatal Python error: Segmentation fault"


def test_windows_python_importing_bad_extensions(tmp_path):
    write(tmp_path, {"needy.c": "int gone(); __declspec(dllexport) int f() { return gone(); }"})
    write(tmp_path, {"gone.def": "LIBRARY gone.dll\nEXPORTS\ngone\n"})
    write(tmp_path, {"sulky.c": "int start() { return 0; }"})
    library = ["llvm-dlltool-19", "-m", "i386:x86-64", "-d", "gone.def", "-l", "gone.lib"]
    output_of(*library, fails=False)
    for name, target, source, flags in (
        ("needy", X64, "needy.c", ["/noentry", "gone.lib"]),
        ("sulky", X64, "sulky.c", ["/entry:start"]),
        ("foreign", ARM, "sulky.c", ["/noentry"]),
    ):
        output_of("clang-cl-19", target, "/Zl", "/c", source, "/Foa.obj", fails=False)
        output_of("lld-link-19", "/dll", "a.obj", *flags, f"/out:{name}.pyd", fails=False)
    script = """
import traceback
for name in ("needy", "sulky", "foreign"):
    try:
        __import__(name)
    except ImportError:
        print(traceback.format_exc(), "@@")
"""
    logs = wine_python("-c", script, path=[tmp_path]).out.split("@@")[:-1]
    assert [cause(log) for log in logs] == [
        "dll-dependency-missing",
        "dll-init-failed",
        "not-valid-win32-application",
    ], logs


def test_configure_and_its_log(tmp_path):
    script = """
AC_INIT([p], [1])
AC_PROG_CC
AC_CHECK_HEADERS([absent.h])
AC_CHECK_FUNCS([absent])
AS_IF([test -n "$STOP"], [AC_MSG_ERROR([libwidget is required])])
AC_OUTPUT
"""
    write(tmp_path, {"configure.ac": script})
    output_of("autoconf", fails=False)
    assert cause(output_of("./configure", fails=False)) == "none"
    probes = (tmp_path / "config.log").read_bytes()
    assert b"absent.h: No such file" in probes
    assert cause(probes) == "none"
    for log in (output_of("./configure", "STOP=1"), (tmp_path / "config.log").read_bytes()):
        assert cause(log) == "library-missing"
        assert explain(log).first_error.endswith("error: libwidget is required")
    assert cause(output_of("./configure", "LIBS=-labsent")) == "compiler-unusable"


def test_meson_and_its_log(tmp_path):
    project = """
project('p', 'c')
meson.get_compiler('c').has_function('absent')
meson.get_compiler('c').check_header('absent.h')
dependency('widget', method: 'pkg-config')
"""
    write(tmp_path, {"meson.build": project})
    setup = [sys.executable, "-m", "mesonbuild.mesonmain", "setup"]
    printed = output_of(*setup, "out")
    for log in (printed, (tmp_path / "out/meson-logs/meson-log.txt").read_bytes()):
        assert cause(log) == "library-missing"
        assert explain(log).first_error.startswith("meson.build:5:0: ERROR: Dependency")
    assert cause(output_of(*setup, "other", env=os.environ | {"CC": "no-cc"})) == "compiler-missing"
