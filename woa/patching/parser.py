"""Reads git's diffs, mails of them, and plain unified diffs. Faults are ValueErrors.

patch-ng's own parser drops empty files, modes, copies and binary changes, and rewrites paths.
"""

import io
import re
import stat
from collections.abc import Iterator
from dataclasses import replace

from woa.patching import names
from woa.patching.model import EXECUTABLE, LINK, REGULAR, Change, Hunk, has_id

_HUNK = re.compile(rb"@@ -(\d{1,15})(?:,(\d{1,15}))? \+(\d{1,15})(?:,(\d{1,15}))? @@")
_FIELD = re.compile(
    rb"(---|\+\+\+|(?:old|new|new file|deleted file) mode|(?:copy|rename) (?:from|to)"
    rb"|(?:dis)?similarity index|index) (.*)"
)
_PAIRS = ({"old mode", "new mode"}, {"rename from", "rename to"}, {"copy from", "copy to"})
_BLOCK = re.compile(rb"(literal|delta) \d+(\n[A-Za-z]([!-~]{5})+)+")
_INDEX = re.compile(rb"([0-9a-f]+)\.\.([0-9a-f]+)(?: (\d+))?")
_MAIL = re.compile(rb"(From|commit) [0-9a-f]{40}")
# Text between diffs that stands for a change, which would be lost if it were passed over.
_NOT_PROSE = {
    _HUNK: "this hunk belongs to no file; the line counts of the one before may be wrong",
    re.compile(rb"(Binary files|Files) .* and .* differ$"): (
        "a binary file changes, but the patch lacks its data (git diff needs --binary)"
    ),
    re.compile(rb"diff --(cc|combined) "): "a merge's combined diff cannot be applied",
    re.compile(rb"(\x1b\[[\d;]*m)+(diff|---) "): "it has colour codes (git diff needs --no-color)",
    re.compile(rb"(?i)Content-Transfer-Encoding: *(quoted-printable|base64)"): (
        "the mail is encoded for transport (git mailinfo decodes it)"
    ),
}


class Parser:
    """A reader of one patch.

    After a fault, `position` is the index of the line at which reading stopped.
    """

    def __init__(self, data: bytes) -> None:
        self.position = 0
        self._lines = io.BytesIO(data).readlines()
        self._folders = 1
        self._crlf = False

    def changes(self) -> Iterator[tuple[int, Change]]:
        """Each change, with the number of the mail that holds it."""
        mail = 0
        while self.position < len(self._lines):
            line = self._text()
            self._crlf = self._lines[self.position].endswith(b"\r\n")
            if line.startswith(b"diff --git "):
                change = self._git_change()
            elif (line[:4], self._text(1)[:4], self._text(2)[:4]) == (b"--- ", b"+++ ", b"@@ -"):
                change = self._plain_change()
            else:
                for pattern, fault in _NOT_PROSE.items():
                    if pattern.match(line):
                        raise ValueError(fault)
                mail += bool(_MAIL.match(line))
                self.position += 1
                continue
            if self.position >= len(self._lines) and not self._lines[-1].endswith(b"\n"):
                self.position = len(self._lines) - 1
                raise ValueError("it is cut short, or an editor has removed its last newline")
            kept = any(line.endswith(b"\r\n") for hunk in change.hunks for line in hunk.lines)
            yield mail, replace(change, lost_line_ends=self._crlf and not kept, resaved=self._crlf)

    def _text(self, ahead: int = 0) -> bytes:
        index = self.position + ahead
        return self._lines[index].rstrip(b"\r\n") if index < len(self._lines) else b""

    def _take(self) -> bytes:
        self.position += 1
        return self._text(-1)

    def _plain_change(self) -> Change:
        labels = self._take()[4:], self._take()[4:]
        old, new = (names.labelled(label, dated=True) for label in labels)
        if new and b"/" not in new:
            self._folders = 0
        first, second = (names.stripped(path or b"", self._folders) for path in (old, new))
        # Of `x` and `x.new`, the shorter is meant.
        name = names.decoded(first if first and second.startswith(first) else second or first)
        created = old is None or names.dated_1970(labels[0])
        deleted = not created and (new is None or names.dated_1970(labels[1]))
        return Change(
            None if created else name, None if deleted else name, self._hunks(), plain=True
        )

    def _git_change(self) -> Change:
        name = names.named_twice(self._take().removeprefix(b"diff --git "), self._folders)
        fields: dict[str, bytes] = {}
        while field := _FIELD.match(self._text()):
            fields[field[1].decode()] = field[2]
            self.position += 1
        for pair in _PAIRS:
            if len(pair & fields.keys()) == 1:
                raise ValueError(f"the header needs both '{min(pair)}' and '{max(pair)}'")
        index = _INDEX.match(fields.get("index", b""))
        old_id, new_id, mode = (index[1], index[2], index[3]) if index else (b"", b"", None)
        change = Change(
            self._side(fields, name, "---", "from", "new file mode"),
            self._side(fields, name, "+++", "to", "deleted file mode"),
            old_mode=_mode(fields.get("old mode", fields.get("deleted file mode", mode))),
            new_mode=_mode(fields.get("new mode", fields.get("new file mode", mode))),
            old_id=old_id.decode(),
            new_id=new_id.decode(),
            copies="copy from" in fields,
            hunks=self._hunks(),
            binary=self._binary(),
        )
        if change.binary and not len(old_id) == len(new_id) == 40:
            raise ValueError("a binary change needs the file's full SHA-1 ids")
        if not change.names or (change.copies and change.old in (None, change.new)):
            raise ValueError("the header contradicts itself")
        if not (change.hunks or change.binary or self._text().startswith(b"Binary files ")):
            _check_needs_no_hunks(change)
        return change

    def _side(
        self, fields: dict[str, bytes], name: bytes, label: str, way: str, absent: str
    ) -> str | None:
        name = names.unquoted(fields.get(f"rename {way}") or fields.get(f"copy {way}") or name)
        if not name:
            raise ValueError("the 'diff --git' line must name one file twice, after a/ and b/")
        if label in fields:
            path = names.labelled(fields[label])
            if (path and names.stripped(path, self._folders)) != (
                None if absent in fields else name
            ):
                raise ValueError(f"the {label} line contradicts the rest of the header")
        return None if absent in fields else names.decoded(name)

    def _hunks(self) -> tuple[Hunk, ...]:
        hunks = []
        while self._text().startswith(b"@@ -"):
            hunks.append(self._hunk())
        if hunks and re.match(rb"\+|-(?!-|$)", self._text()):
            raise ValueError("the hunk has more lines than its @@ line counts")
        return tuple(hunks)

    def _hunk(self) -> Hunk:
        header = _HUNK.match(self._text())
        if not header:
            raise ValueError("this @@ line is damaged")
        old_start, old_left, new_start, new_left = map(int, header.groups(b"1"))
        self.position += 1
        lines = []
        while old_left or new_left:
            line = self._hunk_line()
            old_left -= line[:1] != b"+"
            new_left -= line[:1] != b"-"
            if line[:1] not in b" +-" or min(old_left, new_left) < 0:
                raise ValueError("the hunk does not have the lines that its @@ line counts")
            self.position += 1
            if self._text().startswith(b"\\ "):
                line = line[:-1]
                self.position += 1
            lines.append(line)
        if all(line[:1] == b" " for line in lines):
            raise ValueError("the hunk changes nothing")
        return Hunk(old_start, new_start, tuple(lines))

    def _hunk_line(self) -> bytes:
        line = self._lines[self.position] if self.position < len(self._lines) else b""
        if not line:
            raise ValueError("it is cut short inside a hunk")
        if self._crlf and line.endswith(b"\r\n"):
            line = line[:-2] + b"\n"
        # Editors and mail programs trim the space from an empty line of context.
        return b" \n" if line == b"\n" else line

    def _binary(self) -> tuple[bytes, ...]:
        if self._text() != b"GIT binary patch":
            return ()
        self.position += 1
        blocks = []
        while re.fullmatch(rb"(literal|delta) \d+", self._text()):
            blocks.append(b"\n".join(iter(self._take, b"")))
        if len(blocks) != 2 or not all(map(_BLOCK.fullmatch, blocks)):
            raise ValueError("the binary change is cut short or damaged")
        return tuple(blocks)


def _mode(text: bytes | None) -> int | None:
    if text is None:
        return None
    if not re.fullmatch(rb"[0-7]{6} *", text):
        raise ValueError("the header has a damaged mode")
    mode = int(text, 8)
    if stat.S_ISREG(mode):
        return EXECUTABLE if mode & stat.S_IXUSR else REGULAR
    if mode != LINK:
        raise ValueError("only files and links can be patched, not a submodule or a folder")
    return mode


def _check_needs_no_hunks(change: Change) -> None:
    if change.old and change.new:
        same = change.old == change.new and change.old_mode == change.new_mode
        lacking = same or change.old_id != change.new_id
    else:
        blob_id = change.old_id if change.old else change.new_id
        lacking = bool(blob_id) and not has_id(b"", blob_id)
    if lacking:
        raise ValueError(f"the hunks for {change.new or change.old} are missing")
