"""Lets `woa cc` and `woa c++` skip their start-up while the toolchain stays as it was.

Reading the pins and checking the store take longer than a small compilation. So a call that has
done so leaves a record: the wrappers' arguments, and the size and time of each file that they rest
on. The next call only compares those. This module imports next to nothing.
"""

import marshal
import os
import sys

from woa.system.home_folder import home_folder

_SCHEMA = 1
_SETTINGS = ("WOA_FLAVOUR", "WOA_SDK")
# Only the full command knows these.
_OWN_OPTIONS = ("--flavour", "--sdk", "-print-prog-name", "--print-prog-name")


def take_shortcut(name: str, arguments: list[str]) -> None:
    """Become the compiler, or return if the record is absent or out of date."""
    if arguments in (["-h"], ["--help"]) or any(
        word.startswith(_OWN_OPTIONS) for word in arguments
    ):
        return
    try:
        with open(record_path(), "rb") as file:
            identity, stamps, wrappers, can_link = marshal.loads(file.read())
        is_current = identity == _identity() and stamps == _stamps(list(stamps))
    except (OSError, EOFError, TypeError, ValueError):
        return
    if is_current and (can_link or "-c" in arguments):
        from woa.cli import cross_tools

        cross_tools.main([*wrappers[name], *arguments])


def record(wrappers: dict[str, list[str]], files: list[str], *, can_link: bool) -> bytes:
    """What to keep at `record_path`. `wrappers` has the arguments of `cross_tools.main`."""
    # Version 2 writes equal values as equal bytes, so an unchanged record is not written again.
    return marshal.dumps((_identity(), _stamps(files), wrappers, can_link), 2)


def record_path() -> str:
    """Each installation of woa has its own, as a home can serve several."""
    digest = int.from_bytes(os.fsencode(sys.executable + __file__), "big") % 0xFFFFFFFB
    return os.path.join(home_folder() or os.devnull, "cross", f"shortcut-{digest:08x}")


def _identity() -> list[object]:
    return [_SCHEMA, sys.executable, __file__, home_folder(), *map(os.environ.get, _SETTINGS)]


def _stamps(files: list[str]) -> dict[str, tuple[int, int]]:
    found = {path: os.stat(path) for path in files}
    return {path: (stat.st_size, stat.st_mtime_ns) for path, stat in found.items()}
