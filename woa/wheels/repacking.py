"""Writes a built wheel again. Under SOURCE_DATE_EPOCH, its files alone decide its bytes."""

import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from woa.errors import UsageError
from woa.formats.zip.content import Content
from woa.formats.zip.layout import Member
from woa.wheels.wheel import Wheel
from woa.wheels.writer import new_wheel

# The years that a zip can hold: 1980 to 2107.
_EARLIEST, _LATEST = 315532800, 4354819198
# delvewheel notes its command line, which has this machine's paths.
_COMMAND_LINE = re.compile(rb"(?m)^Arguments: .*\n")

Edit = Callable[[str, bytes], tuple[str, bytes]]


def source_date(environment: Mapping[str, str]) -> int | None:
    text = environment.get("SOURCE_DATE_EPOCH", "").strip()
    if text and not re.fullmatch(r"[0-9]{1,18}", text):
        raise UsageError(
            "bad-variable",
            f"SOURCE_DATE_EPOCH cannot be {text!r}",
            "Set it to the seconds since 1970, as 'git log -1 --format=%ct' prints them.",
        )
    return int(text) if text else None


def repack(built: Path, path: Path, date: int | None, edit: Edit | None = None) -> Path:
    """Copy a wheel to `path`. `edit` may change each member's name and contents."""
    with Wheel(built) as old:
        info = f"{old.info_folder}/"
        members = [member for member in old if old.is_recorded(member.name)]
        members.sort(key=lambda member: (member.name.startswith(info), member.name))
        last = old.info_member("RECORD") or members[-1]
        with new_wheel(path, old.info_folder, _dated(last, date)) as new:
            for member in members:
                name, data = member.name, b"".join(Content(old, member).pieces())
                if name == f"{info}DELVEWHEEL":
                    data = _COMMAND_LINE.sub(b"", data)
                new.write(*(edit(name, data) if edit else (name, data)), _dated(member, date))
    return path


def _dated(member: Member, date: int | None) -> Member:
    """The member at that date, with a mode that does not depend on the umask."""
    if date is None:
        return member
    year, month, day, hour, minute, second = time.gmtime(min(max(date, _EARLIEST), _LATEST))[:6]
    stamp = (year - 1980) << 25 | month << 21 | day << 16 | hour << 11 | minute << 5 | second // 2
    mode = 0o100755 if member.attributes >> 16 & 0o100 else 0o100644
    return Member(member.raw_name, stamp, mode << 16)
