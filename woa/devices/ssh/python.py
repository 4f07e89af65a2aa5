"""Where an SSH device may have a Python, and woa."""

from pathlib import PureWindowsPath

from woa.devices.ssh.device import Ssh


def woa_home_on(device: Ssh) -> PureWindowsPath:
    # /u, because the code page cannot hold every path. /d keeps AutoRun's output away.
    listed = device.execute(["cmd", "/d", "/u", "/c", "set"]).stdout.decode("utf-16-le", "replace")
    pairs = (line.partition("=") for line in listed.splitlines())
    variables = {name.upper(): value.strip().strip('"') for name, _, value in pairs}
    usual = variables.get("SYSTEMDRIVE", "C:") + "\\woa"
    return PureWindowsPath(variables.get("WOA_HOME") or usual)


def woas_python(home: PureWindowsPath) -> str:
    """Where bootstrap.ps1 puts it."""
    return str(home / "venv/Scripts/python.exe")


def pythons_on(device: Ssh, version: str) -> list[list[str]]:
    """Commands to try, the likeliest first."""
    launcher = ["py", f"-V:{version or 3}-arm64"]
    return [[woas_python(woa_home_on(device))], ["python"], launcher, ["py", f"-{version or 3}"]]
