"""Text changes: hunks are placed by git's rules, patch-ng applies them, the result is checked."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from woa.errors import WoaError
from woa.patching.model import FileConflict, Hunk


@dataclass(frozen=True)
class _Placed:
    hunk: Hunk
    # An index into the lines of the file before any hunk.
    start: int

    @property
    def offset(self) -> int:
        return abs(self.start + bool(self.hunk.before) - self.hunk.old_start)


def patch_text(data: bytes, hunks: Sequence[Hunk]) -> tuple[bytes, int]:
    """The patched data, and how many lines its hunks were, in all, from where they said."""
    lines = io.BytesIO(data).readlines()
    try:
        placed = _place(lines, hunks)
    except FileConflict as conflict:
        raise FileConflict(f"{conflict}{_cause(data, hunks)}") from None
    result = _run_patch_ng(lines, placed)
    if not _is_right(lines, placed, result):
        raise WoaError(
            "patch-failed",
            "patch-ng gave a wrong result, so nothing was changed",
            "Install patch-ng 1.19, with which woa is tested, or use git apply.",
        )
    return b"".join(result), sum(place.offset for place in placed)


def _place(lines: list[bytes], hunks: Sequence[Hunk]) -> list[_Placed]:
    # The file as the hunks so far leave it. None stands for their lines, which no other may use.
    image: list[bytes | None] = list(lines)
    origins = list(range(len(lines) + 1))
    placed = []
    for number, hunk in enumerate(hunks, 1):
        at = _find(image, hunk)
        place = None if at is None else _Placed(hunk, origins[at])
        # git would put a hunk without context at the end of the file, wherever it belongs.
        if at is None or place is None or (place.offset and not _has_context(hunk)):
            raise FileConflict(f"hunk {number} (line {hunk.old_start}) does not match")
        placed.append(place)
        span, size = slice(at, at + len(hunk.before)), len(hunk.after)
        image[span], origins[span] = [None] * size, [place.start] * size
    return sorted(placed, key=lambda place: place.start)


def _find(image: list[bytes | None], hunk: Hunk) -> int | None:
    before = hunk.before
    if not before:
        return len(image) if hunk.old_start > 1 or not image else None
    *body, last = before
    for at in _candidates(hunk, len(image) - len(before)):
        found = image[at + len(body)]
        if found == last and image[at : at + len(body)] == body:
            return at
        # git takes a last line without a newline to match one that has it, and joins two lines.
        joins = found and last[-1:] != b"\n" and found.rstrip() == last.rstrip()
        if joins and image[at : at + len(body)] == body:
            return None
    return None


def _candidates(hunk: Hunk, last: int) -> Iterator[int]:
    """Where a hunk may start, nearest first. It may be tied to the top or the end of the file."""
    lowest = max(last, 0) if hunk.lines[-1][:1] != b" " else 0
    highest = min(last, 0) if hunk.old_start <= 1 else last
    start = max(lowest, min(hunk.new_start - 1, highest))
    for distance in range(max(start - lowest, highest - start) + 1):
        if start + distance <= highest:
            yield start + distance
        if distance and start - distance >= lowest:
            yield start - distance


def _has_context(hunk: Hunk) -> bool:
    return any(line[:1] == b" " for line in hunk.lines)


def _cause(data: bytes, hunks: Sequence[Hunk]) -> str:
    expected = b"".join(line for hunk in hunks for line in hunk.before)
    crlf = b"\r\n" in data
    if b"\n" in data and b"\n" in expected and crlf != (b"\r\n" in expected):
        found, wanted = ("CRLF", "LF") if crlf else ("LF", "CRLF")
        return f"; the file has {found} line ends and the patch expects {wanted}"
    if data and len(hunks[0].before) == 0 and hunks[0].old_start == 0:
        return "; the patch expects an empty file"
    whole_file = max(hunks[-1].old_start, hunks[-1].new_start) <= 1
    return "" if whole_file or _has_context(hunks[-1]) else "; the patch has no lines of context"


def _run_patch_ng(lines: list[bytes], placed: list[_Placed]) -> list[bytes]:
    import patch_ng

    # patch-ng guesses at line ends, and adds a last one. A mark on each line hides them from it.
    def hide(line: bytes) -> bytes:
        return line[:-1] + b"$\n" if line.endswith(b"\n") else line + b"!\n"

    hunks = []
    for place in placed:
        hunk = patch_ng.Hunk()
        hunk.startsrc, hunk.text = place.start + 1, [hide(line) for line in place.hunk.lines]
        hunks.append(hunk)
    copy = io.BytesIO(b"".join(map(hide, lines)))
    patched = patch_ng.PatchSet().patch_stream(copy, hunks)
    return [line[:-2] + (b"\n" if line.endswith(b"$\n") else b"") for line in patched]


def _is_right(lines: list[bytes], placed: list[_Placed], result: list[bytes]) -> bool:
    """Whether each hunk's new lines are in their place, and taking them out gives the original."""
    undone = list(result)
    for place in placed:
        span = slice(place.start, place.start + len(place.hunk.after))
        if undone[span] != place.hunk.after:
            return False
        undone[span] = place.hunk.before
    return undone == lines
