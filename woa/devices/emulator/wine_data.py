"""Leads the emulator to its own code pages, fonts and locale.

Debian's programs look for these at fixed paths such as /usr/share, where they would find the
host's files, or none.
"""

from pathlib import Path

from woa.system.files import copy_file, write_file

LOCALE = "usr/lib/locale/C.UTF-8"
# It lists no folders, so Wine has only the fonts in its own.
_FONT_SETTINGS = "etc/fonts/none.conf"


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


def is_installed(root: Path) -> bool:
    return (root / _FONT_SETTINGS).is_file()


def install(root: Path) -> None:
    """Put the code pages and the fonts where Wine looks for them."""
    data = root / "usr/share/wine"
    # wineserver looks for its code pages in share/wine/wine/nls, and then in the host's Wine.
    (data / "wine").symlink_to(".")
    for font in root.glob("usr/share/fonts/**/*.ttf"):
        copy_file(font, data / "fonts" / font.name)
    write_file(root / _FONT_SETTINGS, "<fontconfig/>\n")
