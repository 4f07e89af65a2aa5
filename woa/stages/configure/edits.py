"""Adds text to files that no patch can reach, as they appear only once a tool has run."""

import hashlib
import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path, PurePath

from woa.builders.project import Project
from woa.engine.job import Job
from woa.errors import WoaError
from woa.recipes.model import Edit
from woa.recipes.templates import names_in
from woa.sources.edits import MadeEdits
from woa.stages.configure import consent
from woa.system.advice import about_path
from woa.system.text import LARGEST_TEXT_FILE, bom_encoding
from woa.system.versions import numbers


def plans_by_file(project: Project) -> dict[PurePath, str]:
    """For each file, a digest of all its edits. When that changes, they are all made anew."""
    plans: dict[PurePath, list[object]] = {}
    for edit in project.recipe.edits.values():
        if edit.add:
            file, *addition = _filled(project, edit)
            plans.setdefault(file, []).append(addition)
    return {f: hashlib.sha256(json.dumps(plan).encode()).hexdigest() for f, plan in plans.items()}


def plan(project: Project, name: str, edit: Edit, plans: Mapping[PurePath, str]) -> Job:
    file, start, items = _filled(project, edit)

    def real() -> PurePath:
        return Path(os.path.realpath(file)) if project.host.live else file

    def edited(data: bytes, item: str) -> bytes:
        # Latin-1 carries every byte through as it is.
        text, added, lead = (p.decode("latin-1") for p in (data, item.encode(), start.encode()))
        if not start:
            return with_lines(text, [added]).encode("latin-1")
        if (listed := with_items(text, lead, [added])) is None:
            raise WoaError(
                "bad-recipe",
                f"{file} has no line that starts {start!r}",
                f"Copy the start of the line into edits.{name}, spaces included.",
            )
        return listed.encode("latin-1")

    def versions() -> list[bytes]:
        return list(accumulate(items, edited, initial=_read(Path(file), name)))

    def is_done() -> bool:
        return len(set(versions())) == 1

    def holds() -> bool:
        with suppress(WoaError):
            return is_done()
        return False

    def make() -> None:
        made = MadeEdits(project.host.home, Path(project.workspace.tree))
        made.edit(Path(file), versions(), plans[file], edit.keep_time)

    place = f"the list after {start} in {file}" if start else file
    text = f"add {', '.join(items)} to {place}"
    if edit.keep_time:
        text += ", and keep the file's timestamp"
    step = consent.change(
        project.workspace,
        text,
        by_hand=text,
        folder=lambda: real().parent,
        is_done=is_done,
        make=make,
    )
    steps = [*project.builder.steps_to_provide(names_in(edit.file)), step]
    return Job(f"edits.{name}", steps, lambda _: [file, start, items], holds=holds)


def _filled(project: Project, edit: Edit) -> tuple[PurePath, str, list[str]]:
    """An edit's file, the start of its list's line if it has one, and what it adds."""
    text = project.placeholders.text
    items = [text(edit.add)]
    if edit.each:
        items = [items[0].replace("{}", value.strip()) for value in text(edit.each).split(",")]
    return project.workspace.tree / text(edit.file), text(edit.to_list), items


def with_lines(text: str, additions: Sequence[str]) -> str:
    """The text with each addition that it lacks at its end, in its own kind of line ends."""
    newline = "\r\n" if re.match(r"[^\n]*\r\n", text) else "\n"
    for addition in (one.strip("\n") for one in additions):
        if f"\n{addition}\n" not in f"\n{text}\n".replace("\r\n", "\n"):
            if text and not text.endswith("\n"):
                text += newline
            text += f"{addition}\n".replace("\n", newline)
    return text


def with_items(text: str, start: str, items: Sequence[str]) -> str | None:
    """The text with new items in a line's list, in numerical order. None if no line fits."""
    line = re.search(rf"^[ \t]*{re.escape(start)}(?!(?<=\w)\w)([^\r\n]*)", text, re.MULTILINE)
    if line is None:
        return None
    present = [item.strip() for item in line[1].split(",") if item.strip()]
    new = [item for item in dict.fromkeys(items) if item not in present]
    for item in new:
        higher = (i for i, other in enumerate(present) if numbers(other) > numbers(item))
        present.insert(next(higher, len(present)), item)
    lead = line[1].removesuffix(line[1].lstrip()) if line[1].strip() else " "
    listed = lead + (", " if ", " in line[1] else ",").join(present)
    return text[: line.start(1)] + listed + text[line.end(1) :] if new else text


def _read(file: Path, name: str) -> bytes:
    if not file.is_file():
        raise WoaError(
            "no-such-file",
            f"there is no file {file} to edit",
            f"edits.{name}.file names it. {about_path(file, 'file')}",
        )
    with file.open("rb") as opened:
        data = opened.read(LARGEST_TEXT_FILE + 1)
    if len(data) > LARGEST_TEXT_FILE or b"\0" in data or bom_encoding(data) == "utf-16":
        raise WoaError(
            "bad-encoding",
            f"{file} is binary, UTF-16 or larger than {LARGEST_TEXT_FILE >> 20} MiB",
            f"Save it as UTF-8, or correct edits.{name}.file.",
        )
    return data
