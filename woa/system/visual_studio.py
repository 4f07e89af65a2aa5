"""Finds Visual Studio and the Windows SDK, and reads the environment that vcvarsall.bat sets."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from woa.errors import UsageError, WoaError
from woa.system.host import Host
from woa.system.process import Command, run
from woa.system.registry import registry_value
from woa.system.versions import Version, numbers, version_folders

_YEARS = {14: 2015, 15: 2017, 16: 2019, 17: 2022, 18: 2026}
_KITS_KEY = r"HKLM\SOFTWARE\WOW6432Node\Microsoft\Windows Kits\Installed Roots"
_MARKER = "woa-environment-follows"
# From this SDK on, winnt.h uses _CountOneBits64 on ARM64, an intrinsic that 2019's tools lack.
_FIRST_SDK_BEYOND_2019 = (10, 0, 26100)


@dataclass(frozen=True)
class VisualStudio:
    root: Path
    year: int
    version: Version

    @property
    def vc(self) -> Path:
        return self.root / "VC"

    @property
    def tools(self) -> Path:
        """The highest Tools/MSVC/<version>, which Bazel takes. 2015 keeps its tools in VC."""
        if self.year <= 2015:
            return self.vc
        toolsets = self.vc / "Tools/MSVC"
        return next(iter(version_folders(toolsets)), toolsets)

    def compilers(self, target: str) -> Path:
        """The folder of the x64-hosted cl.exe for "x64" or "arm64"."""
        if self.year <= 2015:
            return self.vc / "bin" / ("amd64" if target == "x64" else f"amd64_{target}")
        return self.tools / "bin/HostX64" / target

    def compiles_for(self, target: str) -> bool:
        return (self.compilers(target) / "cl.exe").is_file()


@dataclass(frozen=True)
class WindowsSdk:
    root: Path
    version: str

    def libraries(self, target: str) -> list[Path]:
        return [self.root / "Lib" / self.version / part / target for part in ("ucrt", "um")]


def find_visual_studio(host: Host, year: int | None = None) -> VisualStudio | None:
    """The best instance of that year, or of any: ARM64 tools first, then C++ at all, then age."""
    return max(
        (found for found in visual_studios(host) if year in (None, found.year)),
        key=lambda found: (found.compiles_for("arm64"), found.compiles_for("x64"), found.version),
        default=None,
    )


def visual_studios(host: Host) -> list[VisualStudio]:
    """Every instance on a live Windows host."""
    if not (host.live and host.is_windows):
        return []
    found = _ask_vswhere(Path(installer_folder(host), "vswhere.exe"))
    # vswhere lists 2015 only under -legacy, which hides the Build Tools of later years.
    common_tools = host.environ.get("VS140COMNTOOLS")
    old = Path(common_tools).parent.parent if common_tools else Path(usual_vc(host, 2015)).parent
    return found + list(filter(None, [visual_studio_at(old / "VC")]))


def visual_studio_at(vc: Path) -> VisualStudio | None:
    """The instance whose VC folder this is. Its year is read from the number of its tools."""
    if not vcvarsall(vc, 2017).is_file():
        return VisualStudio(vc.parent, 2015, (14, 0)) if vcvarsall(vc, 2015).is_file() else None
    tools = numbers(VisualStudio(vc.parent, 2017, ()).tools.name)
    major = 15 + sum(tools >= first for first in ((14, 20), (14, 30), (14, 50)))
    return VisualStudio(vc.parent, _YEARS[major], (major,))


def installer_folder(host: Host) -> PurePath:
    return _program_files_x86(host) / "Microsoft Visual Studio/Installer"


def usual_vc(host: Host, year: int, edition: str = "Community") -> PurePath:
    """Where the installer puts that edition."""
    if year <= 2015:
        return _program_files_x86(host) / "Microsoft Visual Studio 14.0/VC"
    programs = host.path(host.environ.get("PROGRAMFILES", r"C:\Program Files"))
    parent = programs if year >= 2022 and edition != "BuildTools" else _program_files_x86(host)
    # From 2026 on, the folder is named for the major version.
    folder = "18" if year == 2026 else str(year)
    return parent / "Microsoft Visual Studio" / folder / edition / "VC"


def vcvarsall(vc: Path, year: int) -> Path:
    return vc / ("vcvarsall.bat" if year <= 2015 else "Auxiliary/Build/vcvarsall.bat")


def find_windows_sdk(host: Host) -> WindowsSdk | None:
    """The SDK that vcvarsall.bat takes unless it is told otherwise: the highest."""
    return next(iter(windows_sdks(host)), None)


def windows_sdks(host: Host) -> list[WindowsSdk]:
    """Every SDK that has its headers on a live Windows host, highest first."""
    if not (host.live and host.is_windows):
        return []
    registered = registry_value(_KITS_KEY, "KitsRoot10")
    roots = [Path(str(registered))] if registered else []
    for root in [*roots, Path(_program_files_x86(host), "Windows Kits/10")]:
        folders = version_folders(root / "Include")
        if found := [WindowsSdk(root, f.name) for f in folders if (f / "um/Windows.h").is_file()]:
            return found
    return []


def needs_older_sdk(year: int, target: str) -> bool:
    """Whether that year's tools cannot compile the newest SDKs' headers for this target."""
    return year in (2017, 2019) and target == "arm64"


def older_windows_sdk(host: Host) -> WindowsSdk | None:
    """The highest SDK that such tools can use. One with the ARM64 libraries comes first."""
    older = [sdk for sdk in windows_sdks(host) if numbers(sdk.version) < _FIRST_SDK_BEYOND_2019]
    complete = [sdk for sdk in older if all(map(Path.is_dir, sdk.libraries("arm64")))]
    return next(iter(complete or older), None)


def system_program(host: Host, name: str) -> PurePath:
    return host.path(host.environ.get("SYSTEMROOT", r"C:\Windows")) / "System32" / name


def vcvars_environment(
    host: Host, vc: PurePath, arguments: Sequence[str], base: Mapping[str, str]
) -> dict[str, str]:
    """What `vcvarsall.bat ARGUMENTS` makes of `base`, with every name in upper case."""
    for argument in arguments:
        if not re.fullmatch(r"[\w.=-]+", argument, re.ASCII):
            raise UsageError(
                "bad-option",
                f"vcvarsall.bat takes no argument like {argument!r}",
                "Give one word an argument, such as amd64, 10.0.19041.0 or -vcvars_ver=14.29.",
            )
    scripts = [vcvarsall(Path(vc), year) for year in (2017, 2015)]
    script = next(filter(Path.is_file, scripts), None)
    if script is None:
        raise WoaError(
            "visual-studio-missing",
            f"{vc} has no vcvarsall.bat",
            "This gives the installer's command:\nwoa doctor RECIPE",
        )
    # Run from its folder, the script's path needs no quoting. /d skips AutoRun; /u gives UTF-16.
    words = ["call", rf".\{script.name}", *arguments, "&&", "echo", _MARKER, "&&", "set"]
    command = Command(
        [system_program(host, "cmd.exe"), "/d", "/u", "/c", *words], script.parent, base
    )
    result = run(command, capture=True, check=False, timeout=300)
    # Programs that the script starts write a code page, so UTF-16 is sure only after the marker.
    chatter, _, listing = result.stdout.partition(_MARKER.encode("utf-16-le"))
    lines = listing.decode("utf-16-le", "replace").split("\r\n")
    pairs = (line.split("=", 1) for line in lines if "=" in line[1:])
    environment = {name.upper(): value for name, value in pairs if name}
    if "INCLUDE" not in environment:
        said = chatter.decode("utf-8", "replace") + result.output
        raise WoaError(
            "visual-studio-missing",
            f"{script} {' '.join(arguments)} set up no compiler: "
            + " ".join(said.replace("\0", "").split())[-600:],
            "This shows what Visual Studio lacks:\nwoa doctor RECIPE",
        )
    return environment


def _program_files_x86(host: Host) -> PurePath:
    return host.path(host.environ.get("PROGRAMFILES(X86)", r"C:\Program Files (x86)"))


def _ask_vswhere(vswhere: Path) -> list[VisualStudio]:
    if not vswhere.is_file():
        return []
    query = ["-products", "*", "-prerelease", "-format", "json", "-utf8"]
    try:
        listed = json.loads(run(Command([vswhere, *query]), capture=True, timeout=60).stdout)
        pairs = [(i["installationPath"], numbers(i["installationVersion"])) for i in listed]
        # SQL Server's tools use the same installer, and number their versions in their own way.
        return [VisualStudio(Path(root), _YEARS[v[0]], v) for root, v in pairs if v[0] in _YEARS]
    except (WoaError, ValueError, LookupError, TypeError):
        # With its installer broken, the cure is the same as with no Visual Studio at all.
        return []
