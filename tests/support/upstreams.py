"""All that the tensorflow recipe fetches, as stand-ins: git repositories and a loopback server."""

import hashlib
import io
import json
import os
import shlex
import subprocess
import sys
import tarfile
import zipfile
from dataclasses import replace
from pathlib import Path

from tests.support.cache import call
from tests.support.cli import woa_here
from tests.support.pe import pe_bytes
from tests.support.server import Server
from tests.support.stand_in_programs import RunsStandInPrograms
from tests.support.visual_studio import install_stand_in_visual_studio
from tests.support.wheelhouse import isolate_pip, make_sdist, make_wheel, write_index
from woa.recipes.load import load_recipe
from woa.store.pins import load_pins
from woa.system.home import Home
from woa.system.host import this_host
from woa.system.resources import PATCHES

ARM_TAG = "cp310-cp310-win_arm64"
WHEEL = f"tensorflow-2.9.0-{ARM_TAG}.whl"
KERNEL = "".join(f"line {number}\n" for number in range(1, 31))
_NUMPY = {
    "pyproject.toml": (
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    ),
    "backend.py": (
        "import os, subprocess\n"
        "def build_wheel(folder, *_):\n"
        "    subprocess.run(['/bin/sh', 'build.sh', folder], check=True)\n"
        "    return os.listdir(folder)[0]\n"
    ),
}
RAGGED = "tensorflow/python/ops/ragged/ragged_tensor.py"
# Two lines that woa's patch finds, taken from that patch.
_RAGGED = "".join(
    line[1:]
    for line in (PATCHES / "tensorflow/ragged-np-object.patch").read_text().splitlines(True)
    if line.startswith(("- ", "  "))
)
_CONFIGURE = """\
import os, sys
assert sys.stdin.read() == "" and "PYTHONPATH" not in os.environ
os.makedirs("tools", exist_ok=True)
for name in (".tf_configure.bazelrc", "tools/python_bin_path.sh"):
    with open(name, "w") as file:
        file.write(os.environ["PYTHON_BIN_PATH"])
"""
_METADATA = """\
Metadata-Version: 2.1
Name: tensorflow
Version: 2.9.0
Requires-Dist: grpcio (<2.0,>=1.24.3)
Requires-Dist: h5py (>=2.9.0)
Requires-Dist: numpy (>=1.20)
Requires-Dist: protobuf (>=3.9.2)
Requires-Dist: six (>=1.12.0)
Requires-Dist: tb-nightly (~=2.8.0.a)
Requires-Dist: tensorflow-io-gcs-filesystem (>=0.23.1)
"""
_TENSORFLOW = {
    ".bazelrc": "build --announce_rc\n",
    ".gitignore": "/bazel-*\n/.tf_configure.bazelrc\n/tools/python_bin_path.sh\n",
    "WORKSPACE": "",
    "configure.py": _CONFIGURE,
    "tensorflow/__init__.py": "VERSION = 1\n",
    "tensorflow/kernel.cc": KERNEL,
    "tensorflow/x86_only.cc": "sse\n",
    RAGGED: _RAGGED,
    "tensorflow/python/summary/summary.py": "from tensorboard.summary import v2\n",
    "tensorflow/tools/pip_package/METADATA": _METADATA,
    "tensorflow/tools/pip_package/build_pip_package.sh": "",
}
# As in the real commit: a new patch file whose tabs and trailing spaces matter, and an empty BUILD.
_ARM_COMMIT = {
    ".bazelrc": "build --announce_rc\nbuild:win_arm64 --cpu=x64_arm64_windows\n",
    "tensorflow/kernel.cc": KERNEL.replace("line 15\n", "neon\n"),
    "tensorflow/x86_only.cc": None,
    "third_party/nsync/BUILD": "",
    "third_party/nsync/arm64.patch": "--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n \n-\told \n+\tnew  \n",
}


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    return call("git", *identity, "-C", folder, *arguments).strip()


def commit(folder, files, branch="master"):
    """Write, or with None remove, these files and commit them. Returns the commit's id."""
    if not (folder / ".git").exists():
        folder.mkdir(parents=True, exist_ok=True)
        git(folder, "init", "-q", "-b", branch)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).unlink() if text is None else (folder / name).write_bytes(text.encode())
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", "A change")
    return git(folder, "rev-parse", "HEAD")


def tree_id(folder):
    """The id that the files in a checkout would have as a commit's tree."""
    env = {**os.environ, "GIT_INDEX_FILE": str(folder / ".git/test-index")}
    call("git", "-C", folder, "add", "-A", env=env)
    return call("git", "-C", folder, "write-tree", env=env).strip()


class Upstreams:
    """`woa(...)` runs in this process, on a Windows host that has POSIX paths."""

    def __init__(self, folder, monkeypatch):
        self.folder, self._monkeypatch = folder, monkeypatch
        self.files, self.made = folder / "files", folder / "made"
        self.tensorflow, self.bazel = folder / "git/tensorflow", folder / "git/bazel"
        self.recipe, self.pins = folder / "tf.toml", folder / "pins.toml"
        for name in ("files", "made", "fail", "hang"):
            (folder / name).mkdir(parents=True)
        commit(self.tensorflow, {"older": ""})
        self.parent = commit(self.tensorflow, _TENSORFLOW)
        self.arm_commit = commit(self.tensorflow, _ARM_COMMIT)
        commit(self.tensorflow, {"later": ""})
        fork = {"WORKSPACE": "", "tools/cpp/BUILD.windows.tpl": '"x64_arm64_windows|clang-cl"\n'}
        self.fork_commit = commit(self.bazel, fork, branch="4.2.1-win_arm64")
        self.server = Server(self.files)
        self._make_programs()
        self.archives = self._archives()
        self.write_pins()
        self.write_recipe()
        make_sdist(self.files, "numpy", _NUMPY | {"build.sh": self.program("backend")}, "1.26.4")
        for name in ("six", "wheel", "setuptools", "packaging", "keras_preprocessing"):
            make_wheel(self.files, name, "2.0")
        for name in ("tensorboard", "portpicker", "dill", "tblib"):
            make_wheel(self.files, name, "2.7")
        write_index(self.files)
        isolate_pip(monkeypatch)
        monkeypatch.delenv("PIP_NO_INDEX")
        monkeypatch.setenv("PIP_INDEX_URL", self.server.url("simple/"))
        monkeypatch.setattr(subprocess, "Popen", RunsStandInPrograms)
        monkeypatch.chdir(folder)
        self._environ = install_stand_in_visual_studio(folder / "c")
        self.use_host("arm64", folder / "home")

    def use_host(self, arch, home, system="windows"):
        environ = {**self._environ, "PATH": os.environ["PATH"], "PYTHONPATH": "/inherited"}
        self.home, self.workspace = home, None
        self.host = replace(this_host(), os=system, arch=arch, home=Home(home), environ=environ)
        for module in ("pipeline.request", "cli.doctor", "cli.bundle"):
            self._monkeypatch.setattr(f"woa.{module}.this_host", lambda: self.host)

    def woa(self, command, *arguments, code=0):
        """`command` may be two words. The recipe and the pins are added."""
        return self.run(*command.split(), self.recipe, "--pins", self.pins, *arguments, code=code)

    def run(self, *arguments, code=0):
        (self.folder / "journal").write_text("")
        outcome = woa_here(*arguments, code=code)
        self.workspace = next(self.home.glob("work/tf-??????"), None)
        return outcome

    @property
    def tree(self):
        return self.workspace / "src/tensorflow"

    def calls(self, name=None):
        """What the stand-ins were asked to do by the last run."""
        calls = map(json.loads, (self.folder / "journal").read_text().splitlines())
        return [call for call in calls if name in (None, call["name"])]

    def called(self):
        return [call["name"] for call in self.calls()]

    def write_recipe(self, extra="", later_patches=False):
        """With `later_patches`, the shipped recipe's own follow the Arm commit."""
        patches = [f'{{ commit = "{self.arm_commit}" }}']
        for patch in load_recipe("tensorflow").sources["tensorflow"].series[1:]:
            if later_patches:
                optional = json.dumps(patch.optional)
                patches.append(f"{{ file = '{patch.file}', optional = {optional} }}")
        self.recipe.write_text(
            f'extends = "tensorflow"\nneeds = {{ disk-gb = 0.1, path-length = 0 }}\n'
            f'sources.tensorflow.url = "{self.tensorflow}"\n'
            f"sources.tensorflow.patches = [{', '.join(patches)}]\n"
            f'sources.bazel.url = "{self.bazel}"\n{extra}'
        )

    def write_pins(self):
        """woa's own pins, with the URL and the hash of a stand-in."""
        text = ""
        for (name, platform), members in self.archives.items():
            pin = load_pins().find(name, platform)
            data = _pack(pin.file_name, members)
            (self.files / pin.file_name).write_bytes(data)
            text += (
                f'[[tool]]\nname = "{name}"\nversion = "{pin.version}"\nplatform = "{platform}"\n'
                f'urls = ["{self.server.url(pin.file_name)}"]\nmarker = "{pin.marker}"\n'
                f'sha256 = "{hashlib.sha256(data).hexdigest()}"\n'
            )
        self.pins.write_text(text)

    def program(self, role):
        words = [sys.executable, "-S", Path(__file__).with_name("stand_in.py"), self.folder, role]
        return f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$0" "$@"\n'.encode()

    def windows_program(self, role, machine="arm64"):
        """A PE file that sh can also run: its DOS header is a script that calls its last line."""
        header = b'MZ=1\neval "$(/usr/bin/tail -n1 "$0")"\n'
        return header + pe_bytes(machine, dll=False)[len(header) :] + b"\n" + self.program(role)

    def make(self, name, content):
        (self.made / name).write_bytes(content)
        (self.made / name).chmod(0o755)

    def _make_programs(self):
        self.make("bazel.exe", self.windows_program("bazel"))
        self.make("probe.exe", self.windows_program("run-probe"))
        self.make("_pywrap.pyd", pe_bytes(imports=["kernel32.dll", "python310.dll"]))
        self.make("python.exe", self.program("python"))
        self.make("build_pip_package.exe", self.program("build_pip_package"))
        numpy_wheel(self.made)

    def _archives(self):
        clang = b"#!/bin/sh\necho 'clang version 14.0.0\nTarget: aarch64-pc-windows-msvc'\n"
        real_git = b'#!/bin/sh\nexec /usr/bin/git "$@"\n'
        llvm = ("bin/lld-link.exe", "bin/llvm-lib.exe", "lib/clang/14.0.0/include/arm_neon.h")
        return {
            ("bazel", "windows-x64"): {"bazel.exe": self.program("bazel")},
            ("jdk", "windows-arm64"): {
                "zulu/bin/javac.exe": pe_bytes(dll=False),
                "zulu/release": b'JAVA_VERSION="17.0.1"\nOS_ARCH="aarch64"\n',
            },
            ("llvm", "windows-arm64"): {"bin/clang-cl.exe": clang, **dict.fromkeys(llvm, b"")},
            ("python", "windows-arm64"): {
                "tools/python.exe": self.program("python"),
                "tools/libs/python310.lib": b"",
            },
            ("msys2", "windows-x64"): {
                "msys64/usr/bin/bash.exe": self.program("bash"),
                "msys64/usr/bin/pacman.exe": self.program("pacman"),
            },
            ("git", "windows-arm64"): {"cmd/git.exe": real_git},
            ("git", "windows-x64"): {"cmd/git.exe": real_git},
        }


def numpy_wheel(folder, **files):
    members = {"numpy/_core.pyd": pe_bytes(imports=["python310.dll"])}
    members |= {f"numpy/{name}": content for name, content in files.items()}
    return make_wheel(folder, "numpy", "1.26.4", tag=ARM_TAG, files=members)


def _pack(name, members):
    packed = io.BytesIO()
    if name.endswith(".tar.xz"):
        with tarfile.open(fileobj=packed, mode="w:xz", preset=0) as archive:
            for path, data in members.items():
                entry = tarfile.TarInfo(path)
                entry.size, entry.mode = len(data), 0o755
                archive.addfile(entry, io.BytesIO(data))
    else:
        with zipfile.ZipFile(packed, "w") as archive:
            for path, data in members.items():
                entry = zipfile.ZipInfo(path)
                entry.external_attr = 0o100755 << 16
                archive.writestr(entry, data)
    return packed.getvalue()
