"""woa device clean: removes from a device what woa has sent there."""

from woa.devices.choose import open_device
from woa.devices.ssh.device import Ssh
from woa.errors import UsageError
from woa.system.host import this_host
from woa.system.progress import Reporter


def clean_device(name: str | None, reporter: Reporter, offline: bool) -> tuple[str, int]:
    """The device's name, and how many files and folders were removed from it."""
    device = open_device(name, this_host(), reporter, offline=offline)
    if not isinstance(device, Ssh):
        raise UsageError(
            "wrong-device",
            f"woa sends no files to the {device.name} device",
            "Name an SSH device:\nwoa device clean --device ssh://USER@HOST",
        )
    return device.name, device.clean()
