"""A wheel's METADATA and WHEEL files, edited so that every other byte stays as it is."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from woa.errors import UsageError
from woa.system.host import this_host
from woa.system.quoting import join
from woa.wheels.requirements import name_in
from woa.wheels.wheel import Wheel

REQUIRES = "Requires-Dist"
# As in the email parser that pip uses, the first line that is neither of these ends the headers.
_FIELD = re.compile(rb"[!-9;-~]*:[^\r\n]*(?:(?:\r\n|\r|\n)[ \t][^\r\n]*)*(?:\r\n|\r|\n|\Z)")
_LINE_END = re.compile(rb"\r\n|\r|\n")


class Headers:
    def __init__(self, data: bytes) -> None:
        self._fields: list[bytes] = []
        at = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
        self._mark = data[:at]
        while match := _FIELD.match(data, at):
            self._fields.append(match[0])
            at = match.end()
        self._body = data[at:]
        line_end = _LINE_END.search(data)
        self._line_end = line_end[0] if line_end else b"\n"

    def __bytes__(self) -> bytes:
        return self._mark + b"".join(self._fields) + self._body

    def values(self, name: str) -> list[str]:
        return [value for _, value in self._find(name)]

    def value(self, name: str) -> str:
        return next(iter(self.values(name)), "")

    def replace(self, name: str, values: list[str]) -> None:
        """Put `values` in the places of the old ones. A value that stays keeps its spelling."""
        old = dict(self._find(name))
        spelled: dict[str, list[bytes]] = defaultdict(list)
        for index, value in old.items():
            spelled[value].append(self._fields[index])
        new = [
            spelled[value].pop(0)
            if spelled[value]
            else f"{name}: {value}".encode() + self._line_end
            for value in values
        ]
        places = list(old) or [len(self._fields)]
        fields = [[field] for field in self._fields] + [[]]
        for index in places:
            fields[index] = [new.pop(0)] if new else []
        fields[places[-1]] += new
        self._fields = [field for group in fields for field in group]
        for index, field in enumerate(self._fields[:-1]):
            if not field.endswith((b"\r", b"\n")):
                self._fields[index] += self._line_end

    def _find(self, name: str) -> Iterator[tuple[int, str]]:
        for index, field in enumerate(self._fields):
            key, _, value = field.partition(b":")
            if key.lower() == name.lower().encode():
                yield index, _LINE_END.sub(b"", value).decode("utf-8", "replace").strip()


def requirements_of(wheel: Path) -> list[Requirement]:
    """Everything that the wheel declares, with markers, those for extras included."""
    with Wheel(wheel) as opened:
        lines = Headers(opened.info("METADATA")).values(REQUIRES)
    requirements = []
    for line in lines:
        try:
            requirements.append(Requirement(line))
        except InvalidRequirement as error:
            message = f"{wheel.name} has a requirement that pip will reject: {error}"
            raise UsageError("bad-requirement", message, how_to_drop(wheel, line)) from error
    return requirements


def how_to_drop(wheel: Path, line: str) -> str:
    """The fix for a requirement that pip rejects. Without a name, it cannot be dropped."""
    if not (name := name_in(line)):
        return "Take it out of the project's dependencies, and build the wheel again."
    words = ["woa", "wheel", "fix", str(wheel), "-o", "fixed", "--drop", name]
    command = join(words, this_host().shell)
    return f"Copy the wheel without it. Add --require to put a valid one in its place:\n{command}"
