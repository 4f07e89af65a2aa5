"""Asks installed tools what they are."""

import re
from pathlib import Path, PurePath

from woa.errors import WoaError
from woa.recipes.tools import Tool
from woa.system.cuda import cuda_version, cudnn_version
from woa.system.host import Host
from woa.system.process import Command, run
from woa.system.versions import numbers

# The program that stands for a tool, where it has another name than the tool.
_PROGRAMS = {"llvm": "clang-cl", "msys2": "bash"}
_ASKED = ("bazel", "llvm", "python")


def program_of(tool: Tool, host: Host) -> Path:
    if tool.name == "jdk":
        return Path(tool.root, "bin", "javac" + host.exe)
    name = tool.choice.program or _PROGRAMS.get(tool.name, tool.name)
    paths = [Path(folder, name + host.exe) for folder in tool.path_folders or [tool.root]]
    return next(filter(Path.exists, paths), paths[0])


def version_of(tool: Tool, host: Host) -> str | None:
    """A tool's version. A pin is believed; the user's own is asked, and None if it is silent."""
    root = Path(tool.root)
    if tool.pin:
        return tool.version
    if tool.missing:
        return ""
    if tool.name == "cuda":
        return cuda_version(root)
    if tool.name == "cudnn":
        return cudnn_version(root)
    if tool.name == "jdk":
        return java_version(root)
    if not tool.choice.path and tool.choice.accept:
        return tool.version  # Asked already, when it was found on PATH.
    if tool.name == "bazel" and () < numbers(tool.version) < (1,):
        return tool.version  # These know no --version.
    program = program_of(tool, host)
    # Bazelisk would download a Bazel to answer.
    if tool.name not in _ASKED or "bazelisk" in program.resolve().name:
        return ""
    said = answer(program, "--version")
    if said is None:
        return None
    number = re.search(r"\b[0-9]+(\.[0-9]+)+", said)
    return number[0] if number else ""


def java_release(root: PurePath) -> dict[str, str]:
    """A JDK's release file, which spares running one that is for another machine."""
    try:
        text = Path(root, "release").read_text("latin-1")
    except OSError:
        return {}
    return dict(re.findall(r'^(\w+)="?([^"\n]*)', text, re.MULTILINE))


def java_version(root: PurePath) -> str:
    # Java 8 calls itself 1.8.0_292.
    return java_release(root).get("JAVA_VERSION", "").removeprefix("1.")


def answer(program: Path, *arguments: str) -> str | None:
    """All that a program prints, or None if it fails."""
    try:
        # Away from any workspace, whose .bazelversion a wrapper would obey.
        return run(Command([program, *arguments], Path(program.anchor)), timeout=60).output
    except WoaError:
        return None
