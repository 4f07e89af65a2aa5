"""Turns a device's name into the device."""

from woa.devices.device import Device
from woa.errors import UsageError
from woa.system.host import Host
from woa.system.progress import SILENT, Reporter

_OVER_SSH = "Name a Windows Arm machine: --device ssh://USER@HOST, or set WOA_DEVICE."
_DEFAULTS = {"windows-arm64": "local", "linux-x64": "emulator"}


def named_device(host: Host) -> str:
    """The device that WOA_DEVICE names, if any."""
    return host.environ.get("WOA_DEVICE", "").strip().strip('"')


def open_device(
    name: str | None, host: Host, reporter: Reporter = SILENT, *, offline: bool = False
) -> Device:
    """The named device, else WOA_DEVICE's, else the host's own. This touches nothing."""
    name = name or named_device(host) or _DEFAULTS.get(host.name)
    if not name:
        raise UsageError(
            "no-device", f"a {host.name} machine cannot run ARM64 Windows programs", _OVER_SSH
        )
    if name.lower() not in _DEFAULTS.values() and not name.lower().startswith("ssh://"):
        raise UsageError(
            "unknown-device",
            f"unknown device {name!r}",
            "Use local, emulator or ssh://[USER@]HOST[:PORT].",
        )
    if name.lower() == "local":
        if not host.is_windows:
            raise UsageError(
                "wrong-device",
                f"the local device is a Windows machine, and this one is {host.name}",
                "Use --device emulator." if host.name == "linux-x64" else _OVER_SSH,
            )
        from woa.devices.local import Local

        return Local(host)
    if name.lower() == "emulator":
        if host.name != "linux-x64":
            raise UsageError(
                "wrong-device", f"the emulator needs x64 Linux, and this is {host.name}", _OVER_SSH
            )
        from woa.devices.emulator.device import Emulator

        return Emulator(host, reporter, offline)
    from woa.devices.ssh.device import Ssh

    return Ssh(name, host, reporter, offline)
