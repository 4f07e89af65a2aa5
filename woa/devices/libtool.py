"""Sees through the programs that libtool puts in place of uninstalled ones.

Such a wrapper starts the real program in `.libs`, with the build's DLL folders on PATH. It knows
those by this machine's paths, which mean nothing on another.
"""

import os
import re
from dataclasses import replace
from pathlib import Path

from woa.devices.device import Launch


def unwrapped(launch: Launch) -> Launch:
    """The launch of the real program, if this one is of a wrapper."""
    wrapper = launch.program
    real = wrapper.parent / ".libs" / wrapper.name
    script = real.with_name(f"{wrapper.stem}_ltshwrapper")
    if not (os.path.isfile(script) and os.path.isfile(real)):
        return launch
    if b"--lt-dump-script" not in wrapper.read_bytes():
        return launch
    paths = re.findall(rb"(?m)^\s*PATH=(.*):\$PATH$", script.read_bytes())
    folders = [Path(os.fsdecode(folder)) for path in paths for folder in path.split(b":") if folder]
    return replace(launch, program=real, dll_folders=[*folders, *launch.dll_folders])
