"""The command that installs Visual Studio's C++ tools. They are licensed: the user must ask."""

import subprocess
import sys
from collections.abc import Collection
from dataclasses import dataclass

from woa.errors import WoaError
from woa.system.host import Host
from woa.system.process import Command, run, which
from woa.system.quoting import join, powershell_string
from woa.system.visual_studio import find_visual_studio, installer_folder, system_program

_COMPONENT = "Microsoft.VisualStudio.Component."
_RESTART_PENDING = 3010


@dataclass(frozen=True)
class _BuildTools:
    """A release of the Build Tools, with the SDK component that woa adds to it."""

    year: int
    winget_id: str
    channel: str
    sdk: str


# The Build Tools that carry each year's compiler. winget's id for 2026 has no year in it.
_RELEASES = {
    2015: _BuildTools(2019, "2019.BuildTools", "16/release", "Windows10SDK.17763"),
    2017: _BuildTools(2017, "2017.BuildTools", "15/release", "Windows10SDK.17763"),
    2019: _BuildTools(2019, "2019.BuildTools", "16/release", "Windows10SDK.19041"),
    2022: _BuildTools(2022, "2022.BuildTools", "17/release", "Windows11SDK.22621"),
    2026: _BuildTools(2026, "BuildTools", "18/stable", "Windows11SDK.26100"),
}


def installable_sdk(year: int) -> str:
    """The version of the SDK that the installer command adds."""
    return f"10.0.{_RELEASES[year].sdk.partition('.')[2]}.0"


def installer_command(host: Host, year: int, targets: Collection[str]) -> Command:
    """Adds the tools for `targets` ("x64", "arm64") to that year's instance, or installs one."""
    release = _RELEASES[year]
    options = _options(year, targets)
    if present := find_visual_studio(host, release.year):
        setup = installer_folder(host) / "setup.exe"
        return Command([setup, "modify", "--installPath", present.root, *options])
    package = f"Microsoft.VisualStudio.{release.winget_id}"
    choice = ["--id", package, "--exact", "--source", "winget"]
    return Command(["winget", "install", *choice, "--override", " ".join(["--wait", *options])])


def installer_advice(host: Host, year: int, targets: Collection[str]) -> str:
    if year not in _RELEASES:
        return (
            f"Add the C++ tools for {' and '.join(targets)} and a Windows SDK in the Visual Studio "
            f"Installer, or set visual-studio.year to one of {', '.join(map(str, _RELEASES))}."
        )
    command = installer_command(host, year, targets)
    advice = (
        "If you accept Microsoft's licence, add --install-visual-studio to 'woa bootstrap', "
        f"or run this in an administrator's PowerShell:\n{join(command.words, 'powershell')}"
    )
    if command.words[0] != "winget":
        return advice
    url = f"https://aka.ms/vs/{_RELEASES[year].channel}/vs_buildtools.exe"
    return f"{advice}\nWithout winget, download {url} and give it the quoted options."


def install_visual_studio(host: Host, year: int, targets: Collection[str]) -> None:
    if year not in _RELEASES:
        message = "woa has no installer command for the recipe's Visual Studio"
        raise WoaError("install-failed", message, installer_advice(host, year, targets))
    command = installer_command(host, year, targets)
    if command.words[0] == "winget":
        winget = which("winget", host.environ)
        if winget is None:
            raise WoaError(
                "tool-missing", "winget is not on PATH", installer_advice(host, year, targets)
            )
        command = Command([winget, *command.argv[1:]])
    elif not _is_elevated():
        # Under --passive, setup.exe never asks for consent: it just exits with 5007.
        command = elevated(host, command)
    code = run(command, attached=True, check=False).returncode
    # winget has codes of its own for "restart to finish", so the files decide.
    found = find_visual_studio(host, year)
    if not (found and all(map(found.compiles_for, targets))):
        restart = "Restart Windows, then run this again. " if code == _RESTART_PENDING else ""
        raise WoaError(
            "install-failed",
            f"the installer ended with exit code {code}, and Visual Studio {year} still lacks "
            "its C++ tools; its logs are the dd_* files in TEMP",
            restart + installer_advice(host, year, targets),
        )


def elevated(host: Host, command: Command) -> Command:
    """The command, run with an administrator's rights once Windows has asked for consent."""
    program, *arguments = command.words
    # Start-Process would join a list of arguments without quoting them.
    line = subprocess.list2cmdline(arguments)
    script = (
        "$ErrorActionPreference = 'Stop'; "
        f"exit (Start-Process -FilePath {powershell_string(program)} "
        f"-ArgumentList {powershell_string(line)} -Verb RunAs -Wait -PassThru).ExitCode"
    )
    powershell = system_program(host, "WindowsPowerShell/v1.0/powershell.exe")
    return Command([powershell, "-NoProfile", "-Command", script])


def _is_elevated() -> bool:
    if sys.platform == "win32":
        from woa.system import windows

        return windows.is_elevated()
    return False


def _options(year: int, targets: Collection[str]) -> list[str]:
    # Bazel runs the x64 tools, whatever it builds for.
    parts = ["VC.140" if year == 2015 else "VC.Tools.x86.x64", _RELEASES[year].sdk]
    if "arm64" in targets:
        parts.insert(1, "VC.Tools.ARM64")
    added = [word for part in parts for word in ("--add", _COMPONENT + part)]
    return ["--passive", "--norestart", *added]
