"""The emulator runs on its own files, although this machine has a Wine and fonts too."""

import os
import re
import shutil
from pathlib import Path

import pytest

from tests.support.cache import call
from woa.devices.emulator.wine import CMD

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("emulator")]

# The machine's time zone, users and network are the emulator's too. /bin/sh starts its programs.
THE_MACHINES = re.compile(
    r"/(proc|sys|dev|tmp|run)(/.*)?|/|/etc/(localtime|passwd|hosts?|host.conf|nsswitch.conf)"
    r"|/etc/(resolv.conf|gai.conf|machine-id|ld.so.cache)|/var/lib/dbus/machine-id"
    r"|/usr/share/locale/locale.alias|/lib/x86_64-linux-gnu/libc.so.6"
)


def files_opened(trace):
    """Drive Z: is a link to the root."""
    paths = re.findall(r'"(?:[^"]*/dosdevices/z:)?/+([^"]*)", (?!.*O_DIRECTORY)', trace)
    return {os.path.normpath(f"/{path}") for path in paths}


def assert_boots_on_its_own_files(wine, log):
    wine.stop()
    command = wine.command(CMD, "/c", "exit")
    strace = [shutil.which("strace"), "-f", "--seccomp-bpf", "-z", "-e", "trace=openat", "-o", log]
    call(*strace, *command.words, env=command.env, cwd=command.cwd)
    opened = files_opened(log.read_text())
    assert {"l_intl.nls", "DejaVuSans.ttf", "LC_CTYPE"} <= set(map(os.path.basename, opened))
    home = (str(wine.folder), str(Path(wine.folder, "root").resolve().parent))
    outside = [path for path in opened if not path.startswith(home)]
    assert sorted(path for path in outside if not THE_MACHINES.fullmatch(path)) == []


@pytest.mark.extended
def test_it_opens_no_file_of_the_hosts_wine_fonts_or_locale(own_wine, tmp_path):
    own_wine.start()
    assert_boots_on_its_own_files(own_wine, tmp_path / "trace")
