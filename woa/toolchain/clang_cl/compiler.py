"""The MSVC flavour: the user's clang-cl and lld-link, with Microsoft's headers and libraries."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from woa.errors import UsageError, WoaError
from woa.system.host import Host
from woa.system.visual_studio import find_visual_studio, find_windows_sdk
from woa.toolchain.clang_cl.sdk import Sdk, installed_sdk, read_sdk
from woa.toolchain.targets import Target
from woa.toolchain.wrappers import Wrapper, quietly


@dataclass(frozen=True)
class ClangCl:
    target: Target
    llvm: PurePath  # the folder that holds clang-cl
    sdk: Sdk

    @property
    def include_folders(self) -> tuple[PurePath, ...]:
        return (self.llvm.parent / "lib/clang", *self.sdk.includes)

    def overlay(self, folder: PurePath) -> PurePath | None:
        return folder / "sdk-overlay.json" if self.sdk.miscased else None

    def wrappers(self, folder: PurePath, exe: str) -> dict[str, Wrapper]:
        # All the tools read these, and they override a developer prompt for another target.
        env = {
            "INCLUDE": ";".join(map(str, self.sdk.includes)),
            "LIB": ";".join(map(str, self.sdk.libraries)),
        }

        def tool(name: str, *arguments: str | PurePath) -> Wrapper:
            return Wrapper([self.llvm / f"{name}{exe}", *arguments], env)

        overlay = self.overlay(folder)
        settings = quietly(
            f"--target={self.target.cpu}-pc-windows-msvc",
            "-fuse-ld=lld",
            *(["-vfsoverlay", str(overlay)] if overlay else []),
        )
        return {
            "cc": tool("clang-cl", "--driver-mode=gcc", *settings),
            "c++": tool("clang-cl", "--driver-mode=g++", *settings),
            "clang-cl": tool("clang-cl", *settings),
            "lld-link": tool("lld-link", *([f"-vfsoverlay:{overlay}"] if overlay else [])),
            "llvm-lib": tool("llvm-lib"),
            "llvm-rc": tool("llvm-rc"),
            "rc": tool("llvm-rc"),
            "ar": tool("llvm-ar"),
            "ranlib": tool("llvm-ar", "s"),
            "dlltool": tool("llvm-dlltool", "-m", self.target.dlltool_machine),
        }


def find_clang_cl(host: Host, target: Target, sdk: Path | None) -> ClangCl:
    if not host.live:
        # Another machine's installations cannot be seen, so these stand for them in its plan.
        root = host.home.root / "sdk"
        assumed = installed_sdk(root / "VC", root / "Windows Kits/10", "10.0", target)
        return ClangCl(target, host.home.root / "llvm/bin", assumed)
    found = read_sdk(sdk.absolute(), target) if sdk else _visual_studio_sdk(host, target)
    for program in _installed_compilers(host):
        # Debian's clang-cl-19 is a link into the folder where the tools have their plain names.
        for folder in (program.resolve().parent, program.parent):
            if all((folder / f"{name}{host.exe}").is_file() for name in ("clang-cl", "lld-link")):
                return ClangCl(target, folder, found)
    raise WoaError(
        "compiler-missing",
        "clang-cl with lld-link beside it was not found",
        "Install LLVM with clang and lld, and put its bin folder on PATH. "
        "The mingw flavour needs neither.",
    )


def _visual_studio_sdk(host: Host, target: Target) -> Sdk:
    if not host.is_windows:
        raise UsageError(
            "compiler-missing",
            "the clang-cl flavour needs Microsoft's headers and libraries",
            "Name a copy of them with --sdk or WOA_SDK, or use the mingw flavour.",
        )
    studio, kit = find_visual_studio(host), find_windows_sdk(host)
    if studio and kit:
        sdk = installed_sdk(studio.tools, kit.root, kit.version, target)
        if all(Path(folder).is_dir() for folder in sdk.libraries):
            return sdk
    raise WoaError(
        "compiler-missing",
        f"Visual Studio's C++ libraries and a Windows SDK for {target.name} were not found",
        "Add them in the Visual Studio Installer, or use the mingw flavour.",
    )


def _installed_compilers(host: Host) -> Iterator[Path]:
    """The places where clang-cl may be, in order of preference."""
    name = f"clang-cl{host.exe}"
    entries = host.environ.get("PATH", "").split(host.path_separator)
    on_path = [Path(entry.strip('"')) for entry in entries if entry]
    yield from (folder.absolute() / name for folder in on_path if (folder / name).is_file())
    if host.is_windows:
        yield Path(host.environ.get("PROGRAMFILES", r"C:\Program Files"), "LLVM/bin", name)
        if studio := find_visual_studio(host):
            yield studio.vc / "Tools/Llvm" / host.arch / "bin" / name
        return
    numbered = [
        (int(found[1]), path)
        for folder in on_path
        for path in folder.glob("clang-cl-*")
        if (found := re.fullmatch(r"clang-cl-(\d+)", path.name))
    ]
    yield from (path for _, path in sorted(numbered, reverse=True))
