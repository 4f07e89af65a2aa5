"""Which of a Linux machine's variables a Windows program may see."""

import re
from collections.abc import Mapping

# WOA_GUEST_NAME=VALUE gives a program NAME=VALUE, whatever the name.
_EXPLICIT = "WOA_GUEST_"
_OF_THE_HOST = re.compile(
    r"""
    # The login and its shell
    HOME | USER | LOGNAME | MAIL | HOSTNAME | HOSTTYPE | MACHTYPE | OSTYPE | SUDO_.* | SSH_.*
    | SHELL | SHLVL | PWD | OLDPWD | _ | PS[0-4] | BASH_.* | EDITOR | VISUAL | PAGER
    # Its folders, libraries and installed languages
    | TMPDIR | XDG_.* | MANPATH | INFOPATH | LD_.* | VIRTUAL_ENV.* | CONDA_.* | JAVA_HOME
    # Its terminal and desktop
    | TERM | TERM_.* | TERMINFO.* | COLORTERM | LS_COLORS | TMUX.* | DISPLAY | WAYLAND_DISPLAY
    | XAUTHORITY | DBUS_.* | DESKTOP_SESSION | SESSION_MANAGER | FONTCONFIG_.* | WSL.*
    # Its locale
    | LANG | LANGUAGE | LC_.* | LOCPATH | NLSPATH | GCONV_PATH
    # The settings of woa and of the emulator's parts
    | WOA_.* | WINE.* | QEMU_.*
    """,
    re.VERBOSE,
)


def portable(environ: Mapping[str, str]) -> dict[str, str]:
    """All but the variables that describe the Linux host."""
    return {name: value for name, value in environ.items() if not _OF_THE_HOST.fullmatch(name)}


def explicit(environ: Mapping[str, str]) -> dict[str, str]:
    """The variables that the user has addressed to the program."""
    return {
        name.removeprefix(_EXPLICIT): value
        for name, value in environ.items()
        if name.startswith(_EXPLICIT) and name != _EXPLICIT
    }
