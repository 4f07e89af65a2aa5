"""What woa keeps on an SSH device, and its removal. A name that woa does not give is left alone."""

import re
from pathlib import PureWindowsPath

from woa.devices.launcher.device import OWN_FOLDER
from woa.devices.launcher.session import LauncherSession
from woa.system.home import Home

# An upload that was cut short.
_PARTIAL = r"(\.[0-9a-f]{8})?"
_LAUNCHER = r"launcher-[0-9a-f]{12}\.(exe|dll)" + _PARTIAL
# The folders in OWN_FOLDER, and the names that woa gives in each.
_NAMES = {
    "files": r"[0-9a-f]{32}" + _PARTIAL,
    "runs": r"[0-9a-f]{8}",
    "kept": r"(base|env)-[0-9a-f]{12}",
}
_RECIPE = r"[0-9a-f]{6}"


def remove_unused(session: LauncherSession, kind: str) -> None:
    """Delete what has lain for a week in the folder `kind`."""
    session.delete(_named(session, session.home / OWN_FOLDER / kind, _NAMES[kind], unused=True))


def sent(session: LauncherSession, home: Home) -> list[PureWindowsPath]:
    """The files and folders that woa has sent, without its launchers. `home` is the device's."""
    places = {session.home / OWN_FOLDER / kind: names for kind, names in _NAMES.items()}
    places[session.home / home.remote_runs / "recipes"] = _RECIPE
    return [path for folder, names in places.items() for path in _named(session, folder, names)]


def launchers(session: LauncherSession) -> list[str]:
    """The names of the launchers and agents of every version of woa."""
    return [path.name for path in _named(session, session.home / OWN_FOLDER, _LAUNCHER)]


def own_folders() -> list[str]:
    """woa's folders, the innermost first."""
    return [*(f"{OWN_FOLDER}/{kind}" for kind in _NAMES), str(OWN_FOLDER)]


def _named(
    session: LauncherSession, folder: PureWindowsPath, pattern: str, unused: bool = False
) -> list[PureWindowsPath]:
    return [
        folder / name for name in session.names_in(folder, unused) if re.fullmatch(pattern, name)
    ]
