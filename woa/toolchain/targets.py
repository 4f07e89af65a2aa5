"""The machines that the toolchain compiles for, under each tool's name for them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    name: str  # woa, lld-link and the Windows SDK
    cpu: str  # triples, Meson and xwin
    dlltool_machine: str
    cmake_processor: str
    bazel_cpu: str
    bazel_constraint: str


TARGETS = {
    "arm64": Target("arm64", "aarch64", "arm64", "ARM64", "arm64_windows", "arm64"),
    "x64": Target("x64", "x86_64", "i386:x86-64", "AMD64", "x64_windows", "x86_64"),
}
