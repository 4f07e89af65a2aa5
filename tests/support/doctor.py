"""A machine for doctor to examine: a Host of any kind, over folders and scripts on this one."""

import sys
from dataclasses import replace
from pathlib import Path

from tests.support.pe import pe_bytes
from tests.support.visual_studio import install_stand_in_visual_studio, script, touch
from woa.builders.choose import load_project
from woa.doctor.checks import diagnose
from woa.recipes.options import Options
from woa.system.home import Home
from woa.system.host import Host


class Machine:
    def __init__(self, folder, name="windows-arm64"):
        self.folder = folder
        self.environ = {"PATH": str(folder / "path"), "PROGRAMFILES(X86)": str(folder / "none")}
        system, arch = name.split("-")
        python = Path(sys.executable)
        self.host = Host(system, arch, Home(folder / "home"), 8, 32 << 30, self.environ, python)

    def change(self, **fields):
        self.host = replace(self.host, **fields)

    def with_visual_studio(self, *arguments, **options):
        self.environ |= install_stand_in_visual_studio(self.folder, *arguments, **options)
        return self

    def project(self, text="", extends="tensorflow", **options):
        """`text` is TOML with dotted keys. The disk, tmp_path's length and hosts are left out."""
        parent = f'extends = "{extends}"' if extends else 'bazel.targets = ["//..."]'
        needs = [f"needs.{key} = 0" for key in ("disk-gb", "path-length") if key not in text]
        if extends == "tensorflow" and "sources.tensorflow.downloads" not in text:
            needs.append("sources.tensorflow.downloads = []")
        (self.folder / "woa.toml").write_text("\n".join([parent, *needs, text]))
        return load_project(str(self.folder), self.host, Options(**options))

    def findings(self, text="", stages=None, **options):
        """By id. Each must have a fix."""
        project = self.project(text, **options)
        found = diagnose(project, stages or project.recipe.stages_on(self.host.name))
        assert all(finding.message and finding.fix for finding in found)
        return {finding.id: finding for finding in reversed(found)}

    def verdicts(self, *arguments, **options):
        return {id: one.severity for id, one in self.findings(*arguments, **options).items()}

    def own(self, tool, **options):
        """Lay out the user's own copy of a tool, and return the recipe's line for it."""
        globals()[f"lay_out_{tool}"](self.folder / tool, **options)
        return f"tools.{tool}.path = '{self.folder / tool}'\n"


def program(path, says, machine=None):
    """A script that prints `says`, or else a PE file for `machine`, which cannot run here."""
    script(path, f"printf '%s\\n' '{says}'")
    if machine:
        path.write_bytes(pe_bytes(machine))


def lay_out_python(root, version="3.10.11", machine=None):
    program(root / "python.exe", f"Python {version}", machine)
    touch(root, f"libs/python{''.join(version.split('.')[:2])}.lib")


def lay_out_llvm(root, version="14.0.0", target="aarch64", machine=None):
    says = f"clang version {version}\nTarget: {target}-pc-windows-msvc"
    program(root / "bin/clang-cl.exe", says, machine)
    touch(root, "bin/lld-link.exe", "bin/llvm-lib.exe", f"lib/clang/{version}/include/stddef.h")


def lay_out_bazel(root, version="4.2.1", machine=None):
    program(root / "bazel.exe", f"bazel {version}", machine)


def lay_out_jdk(root, version="17.0.1", arch="aarch64"):
    touch(root, "bin/javac.exe")
    (root / "release").write_bytes(f'JAVA_VERSION="{version}"\r\nOS_ARCH="{arch}"\r\n'.encode())


def lay_out_msys2(root, patch="GNU patch 2.7.6"):
    touch(root / "usr/bin", "bash.exe", "zip.exe", "unzip.exe", "diff.exe", "git.exe")
    program(root / "usr/bin/patch.exe", patch)


def lay_out_cuda(root, version=11000):
    touch(root, "include/cuda.h")
    (root / "include/cuda.h").write_text(f"#define CUDA_VERSION {version}\n")


def lay_out_cudnn(root, version="8.0.2"):
    header = "include/cudnn_version.h" if version >= "8" else "include/cudnn.h"
    touch(root, "include/cudnn.h", header)
    parts = zip(("MAJOR", "MINOR", "PATCHLEVEL"), version.split("."), strict=True)
    (root / header).write_text("".join(f"#define CUDNN_{part} {n}\r\n" for part, n in parts))
