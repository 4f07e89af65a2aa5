"""Decides where each of a recipe's tools comes from on one host."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath

from packaging.specifiers import SpecifierSet

from woa.errors import WoaError
from woa.formats.bazelversion import read_bazelversion
from woa.recipes.model import ToolChoice
from woa.recipes.templates import fill, names_in
from woa.store.pins import Pin, Pins
from woa.store.store import tool_dir
from woa.system.cuda import cuda_toolkits, cuda_version
from woa.system.host import Host
from woa.system.process import Command, run, which


@dataclass(frozen=True)
class Tool:
    """A recipe's tool on one host.

    `pin` is set if woa installs the tool. A tool that is `missing` must come from the user.
    """

    name: str
    choice: ToolChoice
    root: PurePath
    path_folders: tuple[PurePath, ...]
    version: str = ""
    pin: Pin | None = None
    missing: bool = False
    found: PurePath | None = None  # the program, if it came from PATH


def resolve_tool(
    name: str, choice: ToolChoice, host: Host, pins: Pins, earlier: Mapping[str, Tool]
) -> Tool:
    def at(root: PurePath, version: str = "", pin: Pin | None = None) -> Tool:
        return Tool(name, choice, root, tuple(root / sub for sub in choice.bin), version, pin)

    roots = {tool.name: tool.root for tool in earlier.values() if not tool.missing}
    if choice.path and not choice.path.startswith("{"):
        return at(host.path(choice.path), choice.version)
    if choice.path and roots.keys() >= set(names_in(choice.path)):
        return at(host.path(fill(choice.path, roots)), choice.version)
    # Several toolkits often lie side by side, so PATH alone does not lead to the right one.
    if name == "cuda" and choice.accept:
        for toolkit in cuda_toolkits(host):
            version = cuda_version(toolkit)
            if version in SpecifierSet(choice.accept):
                return at(toolkit, version)
    if found := _on_path(name, choice, host):
        return found
    if pin := pin_for(name, choice, host.name, pins):
        return at(tool_dir(host.home, pin), pin.version, pin)
    root = host.path(f"<{name}>")
    return Tool(name, choice, root, at(root).path_folders, choice.version, missing=True)


def pin_for(name: str, choice: ToolChoice, host_name: str, pins: Pins) -> Pin | None:
    return pins.get(name, choice.platform or host_name, choice.version or None)


def _on_path(name: str, choice: ToolChoice, host: Host) -> Tool | None:
    program = which(choice.program, host.environ) if choice.program and host.live else None
    if program is None:
        return None
    version = _version_of(program) if choice.accept else ""
    # A build from source says "no_version", and gets the benefit of the doubt.
    if version is None or (version and version not in SpecifierSet(choice.accept)):
        return None
    folder = program.absolute().parent
    if (folder.parent / "conda-meta").is_dir() and (folder / f"{program.name}-real").is_file():
        program = folder / f"{program.name}-real"  # conda's wrapper splits arguments at spaces
    root = folder.parent if folder.name.lower() in choice.bin else folder
    return Tool(name, choice, root, (folder,), version, found=program.absolute())


def _version_of(program: Path) -> str | None:
    """The version that a program prints, or None if it does not answer."""
    if "bazelisk" in program.resolve().name:
        return None  # It would download the newest Bazel to answer.
    try:
        # Away from any workspace, whose .bazelversion or tools/bazel a wrapper would obey.
        command = Command([program, "--version"], cwd=Path(program.absolute().anchor))
        answer = run(command, capture=True, timeout=30).text
    except WoaError:
        return None
    number = re.search(r"\b\d+(\.\d+)+", answer)
    return number[0] if number else ""


def official_bazel_named_in(file: Path) -> str:
    """The release that a .bazelversion names. Empty for a fork's, which no pin of woa's is."""
    named = read_bazelversion(file)
    return "" if named.fork else named.release
