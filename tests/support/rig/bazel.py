"""A Windows Bazel 4.2, which no registry has, from parts that they do have.

The client and the JNI library are compiled from Debian's source. The server is conda-forge's, as
Java is the same everywhere. Its Java runtime and helper programs are those of npm's Bazel 2.1.0.
"""

import shutil
import tarfile
import zipfile
from pathlib import PurePosixPath

from tests.support.builds import cleaning
from tests.support.cache import conda_environment
from tests.support.cli import woa
from tests.support.debian_sources import upstream_source, upstream_tarball
from tests.support.rig.bazel_port.assemble import assemble, members_of
from tests.support.rig.parts import COMPILER_HOME, HERE, cached_part
from tests.support.zipper import windows_zipper
from woa.system.files import remove, write_file

VERSION = "4.2.2"
# Bazel reads this from C:\ProgramData. Java's fast compiler and small collector suit short runs.
SYSTEM_BAZELRC = """\
startup --host_jvm_args=-Djava.net.preferIPv4Stack=true
startup --host_jvm_args=-XX:TieredStopAtLevel=1
startup --host_jvm_args=-XX:+UseSerialGC
startup --connect_timeout_secs=120
"""
_NATIVE_FOLDERS = (
    "src/main/cpp",
    "src/main/native/windows",
    "src/main/tools",
    "src/tools/launcher",
    "third_party/ijar",
    "tools/cpp/runfiles",
    "tools/test/windows",
)
# MinGW, unlike Microsoft's runtime, has these types already.
_TYPEDEFS = {
    "src/main/cpp/util/port.h": "typedef int pid_t;",
    "third_party/ijar/common.h": "typedef int mode_t;",
}
_GRPC_HEADERS = (
    "grpc/grpc.h",
    "grpc/support/log.h",
    "grpcpp/channel.h",
    "grpcpp/client_context.h",
    "grpcpp/create_channel.h",
    "grpcpp/security/credentials.h",
)
# Each header that Bazel's source names and we lack, and the one to include for it.
_HEADERS = {
    **{f"include/{name}": '"port/grpc.h"' for name in _GRPC_HEADERS},
    "src/main/protobuf/command_server.grpc.pb.h": '"port/command_server.h"',
    "src/main/native/jni.h": "<jni.h>",
    "tools/cpp/runfiles/runfiles.h": '"tools/cpp/runfiles/runfiles_src.h"',
}
# Only a disk that minds letter case needs these, and on another they would include themselves.
_MIXED_CASE_HEADERS = ("VersionHelpers.h", "WinIoCtl.h")
_LINUX_PROGRAMS = (
    "build-runfiles",
    "daemonize",
    "embedded_tools/tools/zip/zipper/zipper",
    "libcpu_profiler.so",
    "linux-sandbox",
    "process-wrapper",
)


def windows_bazel():
    """The x64 bazel.exe. Its zipper is Google's own, and has the fault at 2 GiB."""
    return cached_part("bazel", _build, "bazel.py", "bazel_port") / "bazel.exe"


def write_source(tree):
    """A Bazel workspace of Bazel's own native source, unpatched, with bazel_port/ over it."""
    with tarfile.open(upstream_tarball("bazel-bootstrap")) as archive:
        for member in archive:
            if _is_native_source(PurePosixPath(member.name)):
                write_file(tree / member.name, archive.extractfile(member).read())
    for name, typedef in _TYPEDEFS.items():
        text = (tree / name).read_text()
        assert typedef in text
        write_file(tree / name, text.replace(typedef, "#include <sys/types.h>"))
    for name, header in _HEADERS.items():
        write_file(tree / name, f"#include {header}\n")
    for path in upstream_source("zlib").glob("*.[ch]"):
        write_file(tree / "zlib" / path.name, path.read_bytes())
    with zipfile.ZipFile(_old_bazel()) as old:
        for name in ("jni.h", "win32/jni_md.h"):
            header = old.read(f"embedded_tools/jdk/include/{name}")
            write_file(tree / "include" / PurePosixPath(name).name, header)
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(HERE / "bazel_port", tree, dirs_exist_ok=True, ignore=ignore)
    (tree / "WORKSPACE").touch()


def server_files():
    """All that is inside a bazel.exe and is the same for every machine."""
    prefix = conda_environment(f"bazel-{VERSION}", f"bazel={VERSION}", dependencies=False)
    files = members_of(prefix / "bin/bazel-real")
    for name in _LINUX_PROGRAMS:
        del files[name]
    return files | {"build-label.txt": VERSION.encode()}


def _is_native_source(path):
    return (
        path.suffix in (".cc", ".h")
        and not path.stem.endswith(("_test", "dummy"))
        and any(map(path.is_relative_to, _NATIVE_FOLDERS))
    )


def _old_bazel():
    return windows_zipper().with_name("bazel.exe")


def _build(folder):
    tree = folder / "source"
    write_source(tree)
    for name in _MIXED_CASE_HEADERS:
        write_file(tree / "include" / name, f"#include <{name.lower()}>\n")
    (tree / "woa.toml").write_text(
        'target = "windows-x64"\nbazel.targets = ["//:client", "//:windows_jni.dll"]\n'
    )
    with cleaning(tree, env=COMPILER_HOME):
        woa("build", tree, env=COMPILER_HOME)
        files = server_files()
        for name, data in members_of(_old_bazel()).items():
            if name.startswith("embedded_tools/jdk/") or name.endswith(".exe"):
                files[name] = data
        files["windows_jni.dll"] = (tree / "bazel-bin/windows_jni.dll").read_bytes()
        assemble(folder / "bazel.exe", tree / "bazel-bin/client.exe", files)
    remove(tree)
