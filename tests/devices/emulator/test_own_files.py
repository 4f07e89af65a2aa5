"""The emulator runs on its own files, although this machine has a Wine and fonts too."""

import os
import re
import shutil
from pathlib import Path

import pytest

from tests.support.cache import call
from tests.support.cli import woa
from tests.support.probes import probes
from woa.devices.emulator.wine import CMD, Wine
from woa.system.files import remove
from woa.system.home import Home
from woa.system.progress import SILENT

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


@pytest.fixture
def old_wine(own_wine):
    """The tree as the first release left it: no link to its code pages, no locale, no fonts."""
    root = own_wine.folder / "root"
    shared = root.resolve()
    root.unlink()
    shutil.copytree(shared, root, symlinks=True, copy_function=link_or_copy)
    for name in ("usr/share/wine/wine", "usr/lib/locale", "etc/fonts/none.conf"):
        remove(root / name)
    for font in root.glob("usr/share/wine/fonts/*"):
        font.unlink()
    yield Wine(Home(own_wine.folder.parents[1]), os.environ, SILENT, offline=True)
    own_wine.stop()
    remove(root)
    root.symlink_to(shared)


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


@pytest.mark.extended
def test_it_opens_no_file_of_the_hosts_wine_fonts_or_locale(own_wine, tmp_path):
    own_wine.start()
    assert_boots_on_its_own_files(own_wine, tmp_path / "trace")


@pytest.mark.long
def test_one_that_booted_on_the_hosts_files_mends_itself_offline(old_wine, tmp_path):
    hive = old_wine.folder / "prefix/system.reg"
    with hive.open("a") as file:
        file.write("\n[Software\\\\Microsoft\\\\Windows NT\\\\CurrentVersion\\\\Fonts] 1\n")
        file.write('"Host (TrueType)"="Z:\\\\usr\\\\share\\\\fonts\\\\host.ttf"\n')
        file.write('\n[Software\\\\Mine] 1\n"setting"="kept"\n')

    old_wine.start()

    assert_boots_on_its_own_files(old_wine, tmp_path / "trace")
    assert '"setting"="kept"' in hive.read_text() and "host.ttf" not in hive.read_text()


@pytest.mark.long
def test_a_running_one_gains_the_additions_with_whichever_zig_is_there(old_wine, shared_home):
    system = old_wine.folder / "prefix/drive_c/windows/system32"
    drive = (old_wine.folder / "prefix/drive_c").resolve()
    system.parents[1].unlink()
    shutil.copytree(drive, system.parents[1], symlinks=True, copy_function=link_or_copy)
    old_wine.start()
    root = old_wine.folder / "root"
    (root / "usr/lib/woa/ucrtbase.dll").replace(next(root.glob("usr/lib/*/wine/*/ucrtbase.dll")))
    for added in (root / "usr/lib/woa", *system.glob("woa*"), *system.glob("*_threads.dll")):
        remove(added)
    tools = old_wine.folder.parents[1] / "tools"
    tools.mkdir()
    zig = max(shared_home.glob("tools/zig-*/zig")).parent
    (tools / "zig-0.1").symlink_to(zig)
    (tools / "zig-0.1.json").write_text('{"schema": 1, "tool": "zig 0.1 (linux-x64)"}')

    for dll in ("vcruntime140_threads.dll", "woacomplex.dll"):
        woa("run", probes() / "probe.exe", "load", dll, env={"WOA_OFFLINE": "1"})

    assert b"woacomplex.cexp" in next(root.glob("usr/lib/*/wine/*/ucrtbase.dll")).read_bytes()
    old_wine.stop()
    remove(system.parents[1])


@pytest.mark.long
def test_one_whose_boot_failed_mends_itself_offline(old_wine):
    prefix = old_wine.folder / "prefix"
    remove(prefix)
    prefix.mkdir()
    (prefix / "boot.log").write_text("wineserver: failed to load l_intl.nls\n")

    old_wine.start()

    assert woa("run", probes() / "probe.exe", "Größe").out == "Größe\n"
    assert (old_wine.folder / "root/usr/share/wine/wine/nls/l_intl.nls").is_file()
    old_wine.stop()
    remove(prefix)
