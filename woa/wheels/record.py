"""Compares a wheel's RECORD with its members."""

from collections.abc import Iterator

from woa.errors import Finding
from woa.formats.zip.content import Content
from woa.formats.zip.layout import Member
from woa.formats.zip.reader import DamagedZip
from woa.wheels.wheel import Row, Wheel, record_hash

_HASH_LENGTH = len(record_hash([]))


class MemberHashes:
    """The SHA-256 of each member, by its number. Several threads may add to it."""

    def __init__(self, wheel: Wheel) -> None:
        # Side by side, since a string for each member would take twice the memory.
        self._hashes = bytearray(_HASH_LENGTH * wheel.count)

    def add(self, number: int, content: Content) -> None:
        self._hashes[self._slot(number)] = record_hash(content.pieces()).encode()

    def of(self, number: int) -> str:
        """The hash as RECORD gives it, or "" for a member that could not be added."""
        return self._hashes[self._slot(number)].rstrip(b"\0").decode()

    def _slot(self, number: int) -> slice:
        return slice(_HASH_LENGTH * number, _HASH_LENGTH * (number + 1))


class Record:
    """Hands out RECORD's rows by member. Most follow the members' order, so few are ever held."""

    def __init__(self, rows: Iterator[Row]) -> None:
        self._rows = rows
        self._ahead: dict[str, list[Row]] = {}

    def take(self, name: str) -> Row | None:
        if name in self._ahead:
            rows = self._ahead.pop(name)
            if rows[1:]:
                self._ahead[name] = rows[1:]
            return rows[0]
        for row in self._rows:
            if row.path == name:
                return row
            self._ahead.setdefault(row.path, []).append(row)
        return None

    def rest(self) -> dict[str, list[Row]]:
        """The rows of files that were not taken."""
        for row in self._rows:
            self._ahead.setdefault(row.path, []).append(row)
        return {path: rows for path, rows in self._ahead.items() if not path.endswith("/")}


def record_findings(wheel: Wheel, hashes: MemberHashes) -> Iterator[Finding]:
    def check(number: int, member: Member, row: Row) -> Iterator[Finding]:
        if (actual := hashes.of(number)) and (fault := _fault(wheel, member, row, actual)):
            yield _error("record-hash", fault)

    record = Record(wheel.record())
    try:
        for number, member in enumerate(wheel):
            if wheel.is_recorded(name := member.name):
                if row := record.take(name):
                    yield from check(number, member, row)
                else:
                    yield _error("record-unlisted", f"{name} is not listed in RECORD")
        rest = record.rest()
    except DamagedZip as error:
        yield _error("record-unreadable", error.reason)
        return
    for number, member in enumerate(wheel):
        for row in rest.pop(member.name, ()):
            if wheel.is_recorded(member.name):
                yield from check(number, member, row)
    # Some tools write RECORD's own row with a backslash, which harms no installer.
    rest.pop(f"{wheel.info_folder}\\RECORD", None)
    for path in rest:
        yield _error("record-missing", f"RECORD lists {path}, which the wheel lacks")


def _fault(wheel: Wheel, member: Member, row: Row, actual: str) -> str:
    if not (algorithm := row.algorithm):
        return f"RECORD has no hash, or a weak one, for {row.path}"
    if algorithm != "sha256":
        actual = record_hash(Content(wheel, member).pieces(), algorithm)
    if actual != row.hash.rstrip("="):
        return f"{row.path} does not have the hash that RECORD gives"
    if row.size not in ("", str(member.size)):
        return f"{row.path} does not have the size that RECORD gives"
    return ""


def _error(id: str, message: str) -> Finding:
    return Finding(id, "error", message, "Pack the wheel again, from files that you trust.")
