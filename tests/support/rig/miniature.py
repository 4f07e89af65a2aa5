"""A project in TensorFlow's shape, with its two upstream repositories and its tools."""

from pathlib import Path, PureWindowsPath

from tests.support.cache import published_wheel
from tests.support.rig.bazel import server_files, windows_bazel
from tests.support.rig.compilers import llvm_root, program_files
from tests.support.rig.machine import HOME
from tests.support.rig.msys2 import msys2_root
from tests.support.rig.parts import HERE
from tests.support.upstreams import commit
from woa.system.files import walk, write_file
from woa.toolchain.export.bazel import stub_rule_files

PROJECT = PureWindowsPath(r"C:\project")
WHEELS = PureWindowsPath(r"C:\wheels")
OPTIONS = ("--json", "--find-links", WHEELS)
BAZEL = PureWindowsPath(r"C:\rig\bazel\bazel.exe")
BASH = PureWindowsPath(r"C:\rig\msys64\usr\bin\bash.exe")
WHEEL = PROJECT / "dist/tensorflow-2.9.0-cp311-cp311-win_amd64.whl"
# MSYS2's programs expand braces, brackets and quotes in their arguments, unless those are quoted.
AWKWARD_FILE = "third_party/{a,b}'[c].patch"
_FILES = HERE / "miniature_files"
TEMPLATE = "tools/cpp/BUILD.windows.tpl"


class Miniature:
    """The project on a machine that has all that it needs."""

    def __init__(self, machine):
        self.machine = machine
        install_tools(machine)
        machine.add(windows_bazel().parent, BAZEL.parent)
        machine.add_python(r"C:\rig\python")
        machine.add(wheels(), WHEELS)
        recipe = make_upstreams(machine.path(r"C:\upstream"))
        write_file(machine.path(PROJECT / "woa.toml"), recipe)

    def woa(self, command, *arguments, **options):
        return self.machine.woa(command, *OPTIONS, *arguments, cwd=PROJECT, **options)

    @property
    def workspace(self):
        (folder,) = self.machine.path(HOME).glob("work/*")
        return folder

    @property
    def tree(self):
        return self.workspace / "src/tensorflow"


def install_tools(machine):
    """Visual Studio, LLVM and MSYS2."""
    machine.add(program_files(), r"C:\Program Files (x86)")
    machine.add(llvm_root(), r"C:\rig\llvm")
    machine.add(msys2_root(), r"C:\rig\msys64")
    # The recipe prefers a git on PATH to its pin.
    machine.add_to_path(BASH.parent)


def wheels():
    """The folder of the one wheel that the miniature requires."""
    return published_wheel("six==1.17.0", "win_amd64", "3.11").parent


def make_upstreams(folder):
    """Makes the two repositories in `folder`, and returns the recipe's text."""
    commit(folder / "bazel", _fork(), branch="4.2.1-win_arm64")
    files = _workspace("tensorflow", "org_tensorflow")
    commit(folder / "tensorflow", files)
    kernel = "tensorflow/core/kernel.cc"
    changes = {
        ".bazelrc": files[".bazelrc"] + "build:win_arm64 --cpu=x64_arm64_windows\n",
        kernel: files[kernel].partition("\n\n")[2],
        AWKWARD_FILE: "--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n \n-\told \n+\tnew  \n",
        "third_party/BUILD": "",
    }
    arm_commit = commit(folder / "tensorflow", changes)
    return (_FILES / "woa.toml").read_text().replace("ARM_COMMIT", arm_commit)


def forks_template():
    """Like the real fork's, it has x64_arm64_windows|clang-cl. Here that is the x64 toolchain."""
    template = server_files()[f"embedded_tools/{TEMPLATE}"].decode()
    entry = '"x64_windows|clang-cl": ":cc-compiler-x64_windows-clang-cl",'
    assert entry in template
    return template.replace(entry, entry + entry.replace("x64", "x64_arm64", 1))


def _fork():
    zipper = "third_party/ijar/mapped_file_windows.cc"
    return _workspace("fork", "io_bazel") | {
        TEMPLATE: forks_template(),
        zipper: Path("/usr/src/bazel-bootstrap", zipper).read_text(),
        "assemble.py": (HERE / "bazel_port/assemble.py").read_text(),
    }


def _workspace(folder, name):
    """The files of a workspace that brings its own rules, since Bazel cannot download them here."""
    files = {f"rules/{path}": text for path, text in stub_rule_files().items()}
    files["WORKSPACE"] = f'workspace(name = "{name}")\n' + "".join(
        f'local_repository(name = "{rules}", path = "rules/{rules}")\n'
        for rules in ("remote_coverage_tools", "rules_cc", "rules_java")
    )
    files[".gitignore"] = "/bazel-*\n/.tf_configure.bazelrc\n/tools/python_bin_path.sh\n"
    for path in walk(_FILES / folder):
        files[path.relative_to(_FILES / folder).as_posix()] = path.read_text()
    return files
