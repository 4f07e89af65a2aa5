"""Leads the emulator to its own code pages, fonts and locale.

Debian's programs look for these at fixed paths such as /usr/share, where they would find the
host's files, or none.
"""

import re
import shutil
from pathlib import Path

from woa.system.files import copy_file, replace, write_file

LOCALE = "usr/lib/locale/C.UTF-8"
# It lists no folders, so Wine has only the fonts in its own.
_FONT_SETTINGS = "etc/fonts/none.conf"
_HOSTS_FONT = re.compile(rb'^".*"="Z:\\\\usr\\\\(local\\\\)?share\\\\fonts\\\\.*\n', re.MULTILINE)


def variables(root: Path) -> dict[str, str]:
    """The variables that lead Wine's Unix side to those files."""
    font_settings = root / _FONT_SETTINGS
    return {
        "FONTCONFIG_SYSROOT": str(font_settings.parent),
        "FONTCONFIG_FILE": f"/{font_settings.name}",
        "GCONV_PATH": str(root / "usr/lib/aarch64-linux-gnu/gconv"),
        "LOCPATH": str((root / LOCALE).parent),
        "LC_ALL": (root / LOCALE).name,
        # Otherwise QEMU looks for every file in the host's /usr/gnemul first.
        "QEMU_LD_PREFIX": "/",
    }


def is_complete(root: Path) -> bool:
    return (root / _FONT_SETTINGS).is_file()


def complete(root: Path) -> None:
    """Put each part where it is looked for. This downloads nothing, and mends an older tree too."""
    if is_complete(root):
        return
    data = root / "usr/share/wine"
    # wineserver looks for its code pages in share/wine/wine/nls, and then in the host's Wine.
    if not (data / "wine").is_symlink():
        (data / "wine").symlink_to(".")
    for font in root.glob("usr/share/fonts/**/*.ttf"):
        copy_file(font, data / "fonts" / font.name)
    # An older tree came without a locale. It keeps the one that it has been using.
    hosts_locale = next(Path("/usr/lib/locale").glob("C.*"), None)
    if hosts_locale and not (root / LOCALE).is_dir():
        partial = (root / LOCALE).with_name("partial")
        shutil.copytree(hosts_locale, partial, dirs_exist_ok=True)
        replace(partial, root / LOCALE)
    write_file(root / _FONT_SETTINGS, "<fontconfig/>\n")


def forget_hosts_fonts(prefix: Path) -> None:
    """Take the host's fonts out of the registry.

    Wine keeps loading any font that it has once seen. Its server must not be running.
    """
    for hive in prefix.glob("*.reg"):
        kept, dropped = _HOSTS_FONT.subn(b"", hive.read_bytes())
        if dropped:
            write_file(hive, kept)
