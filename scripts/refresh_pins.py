"""Download pinned tools afresh, check that they unpack, and write their hashes into the pins file.

To move a tool to a new version, change its version and URLs, delete its sha256, and run this.
"""

import argparse
import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from woa.cli import output
from woa.cli.progress import Console
from woa.errors import UsageError, WoaError
from woa.formats.toml import nearest
from woa.store.pins import OWN_PINS, Pin, read_pins
from woa.store.store import Store
from woa.system.files import write_file
from woa.system.home import Home
from woa.system.text import read_text

_TABLE = re.compile(r"^[ \t]*\[\[\s*tool\s*\]\].*\n", re.MULTILINE | re.IGNORECASE)
_HASH = re.compile(r"""^([ \t]*sha256\s*=\s*)(["']).*?\2""", re.MULTILINE | re.IGNORECASE)
_PLATFORM = re.compile(r"^[ \t]*platform\s*=.*", re.MULTILINE | re.IGNORECASE)


class _Progress(Console):
    def warn(self, text: str) -> None:
        """Every download here is unpinned on purpose."""


def current_hash(pin: Pin) -> str:
    with tempfile.TemporaryDirectory(prefix="woa-pins-") as home:
        store = Store(Home(Path(home)), reporter=_Progress())
        return store.install([replace(pin, sha256=None)])[0].sha256


def write_hash(file: Path, index: int, sha256: str) -> None:
    """Change that one line of the file, so that its comments and its order stay."""
    text = read_text(file)
    starts = [table.start() for table in _TABLE.finditer(text)]
    if len(starts) != len(read_pins(file)):
        raise UsageError("bad-pin", f"cannot edit {file}", "Write each pin as a [[tool]] table.")
    start, end = [*starts, len(text)][index : index + 2]
    table, replaced = _HASH.subn(rf'\1"{sha256}"', text[start:end])
    if not replaced:
        table = _PLATFORM.sub(rf'\g<0>\nsha256 = "{sha256}"', table)
    write_file(file, text[:start] + table + text[end:])


def refresh(file: Path, names: list[str], check: bool, accept: bool) -> bool:
    pins = read_pins(file)
    known = {pin.name for pin in pins}
    for name in set(names) - known:
        raise UsageError("unknown-tool", f"{file} has no tool {name!r}", nearest(name, known))
    fine = True
    for index, pin in enumerate(pins):
        if names and pin.name not in names:
            continue
        try:
            actual = current_hash(pin)
        except WoaError as error:
            output.failed(error)
            fine = False
            continue
        if actual == pin.sha256:
            output.say(f"{pin}: unchanged")
        elif check or (pin.sha256 and not accept):
            output.say(f"{pin}: the pin has {pin.sha256 or 'no hash'}, the download {actual}")
            fine = False
        else:
            write_hash(file, index, actual)
            output.say(f"{pin}: wrote {actual}")
    return fine


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", type=str.lower, help="default: all")
    parser.add_argument("--pins", type=Path, default=OWN_PINS, metavar="FILE")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="write nothing")
    mode.add_argument("--accept", action="store_true", help="also replace a hash that differs")
    given = parser.parse_args()
    try:
        return 0 if refresh(given.pins, given.names, given.check, given.accept) else 1
    except WoaError as error:
        return output.failed(error)


if __name__ == "__main__":
    sys.exit(main())
