"""Finds WOA_HOME and a Python on an SSH device."""

from pathlib import PureWindowsPath

from woa.devices.device import Device, DeviceLost
from woa.errors import WoaError
from woa.system.home import Home
from woa.system.pip import Venv
from woa.system.process import Argv

_PLATFORM = "import sys, sysconfig; print(sysconfig.get_platform(), '%d.%d' % sys.version_info[:2])"


def woa_home_on(device: Device) -> Home:
    # /u, because the code page cannot hold every path. /d keeps AutoRun's output away.
    listed = device.execute(["cmd", "/d", "/u", "/c", "set"]).stdout.decode("utf-16-le", "replace")
    pairs = (line.partition("=") for line in listed.splitlines())
    variables = {name.upper(): value.strip().strip('"') for name, _, value in pairs}
    usual = variables.get("SYSTEMDRIVE", "C:") + "\\woa"
    return Home(PureWindowsPath(variables.get("WOA_HOME") or usual))


def python_on(device: Device, platform: str, version: str) -> Argv:
    """The command for the device's Python of that wheel platform. `version` may be empty."""
    wanted = f"{platform.replace('_', '-')} {version}".split()
    candidates: list[Argv] = [
        [Venv(woa_home_on(device).venv, is_windows=True).python],
        ["python"],
        ["py", f"-V:{version or 3}-arm64"],
        ["py", f"-{version or 3}"],
    ]
    for python in candidates:
        answer = answer_of(device, [*python, "-I", "-c", _PLATFORM]) or ""
        if answer.split()[: len(wanted)] == wanted:
            return python
    raise WoaError(
        "no-python-on-device",
        f"{device.name} has no Python for {' '.join(wanted)}",
        "Install one there and put it on PATH, or run woa's scripts\\bootstrap.ps1 there.",
    )


def answer_of(device: Device, argv: Argv) -> str | None:
    """What a program on the device prints, or None if it is missing or fails."""
    try:
        return device.execute(argv).text
    except DeviceLost:
        raise
    except WoaError:
        return None
