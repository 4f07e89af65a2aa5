"""Reads pip's requirements files into lines, following -r and -c.

pip has no public parser, and uv reports neither a file's hashes nor its indexes.
"""

import argparse
import io
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NoReturn

from woa.errors import UsageError
from woa.store import locations
from woa.system.redact import MASK, learn_secrets, redact, redact_unparsed
from woa.system.text import LARGEST_TEXT_FILE, open_text, read_bytes

_MOST_FILES = 100
_COMMENT = re.compile(r"(^|\s)#.*")
_VARIABLE = re.compile(r"\$\{([A-Z0-9_]+)\}")
_FIRST_OPTION = re.compile(r"(?:^|\s)(?=--?[A-Za-z])")
# What is left of bytes that are not UTF-8, or of a file that is not text.
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
# Up to the @ of an address, even if its scheme is missing or mistyped. A drive has one letter.
_LOGIN = re.compile(r"((?<=\w\w):/*|//)\S*@")
_WITH_VALUE = (
    *("-r --requirement", "-c --constraint", "-e --editable", "--hash", "-f --find-links"),
    *("-i --index-url", "--extra-index-url", "--trusted-host", "--no-binary", "--only-binary"),
    "--use-feature",
)
_SWITCHES = ("--no-index", "--pre", "--prefer-binary", "--require-hashes")


@dataclass(frozen=True)
class RequirementLine:
    """A requirement, which may be empty, and the options after it."""

    path: Path
    number: int
    text: str
    options: argparse.Namespace
    is_constraint: bool

    def __str__(self) -> str:
        return f"{self.path}, line {self.number}"


def read_lines(path: Path, *, constraints: bool = False) -> Iterator[RequirementLine]:
    return _lines(path, constraints, {})


def existing_path(text: str, folder: Path) -> Path:
    """A path from `folder`. One that was written on Windows is read as there, if need be."""
    path = folder / locations.local_path(text)
    return path if os.path.exists(path) else folder / locations.local_path(text.replace("\\", "/"))


def is_mistyped_address(text: str) -> bool:
    """Whether text that names no file was meant to hold an address."""
    return "://" in text or bool(_LOGIN.search(text))


def masked(error: UsageError) -> UsageError:
    """The error without any login in the text that it quotes, which could not be parsed."""
    message, fix = (_LOGIN.sub(rf"\1{MASK}@", redact(it)) for it in (error.message, error.fix))
    return UsageError(error.id, message, fix)


def _lines(
    path: Path, constraints: bool, seen: dict[tuple[Path, bool], None]
) -> Iterator[RequirementLine]:
    """A file that includes itself, or is included twice, is read once."""
    if (key := (Path(os.path.realpath(path)), constraints)) in seen:
        return
    seen[key] = None
    if len(seen) > _MOST_FILES:
        message = f"{path} is one of over {_MOST_FILES} files that include each other"
        raise UsageError("too-large", message, "Join them into fewer files.")
    for number, whole in _joined(path):
        text, *rest = _FIRST_OPTION.split(whole, maxsplit=1)
        options = _options("".join(rest), f"{path}, line {number}")
        line = RequirementLine(path, number, text.strip(), options, constraints)
        for names, nested in ((options.requirement, constraints), (options.constraint, True)):
            for name in names:
                if locations.is_remote(name):
                    message = f"{line}: {locations.shown(name)} is not on this machine"
                    raise UsageError("bad-requirement", message, "Download it, and name the file.")
                yield from _lines(existing_path(name, path.parent), nested, seen)
        yield line


def _joined(path: Path) -> Iterator[tuple[int, str]]:
    """Each line with its continuations, without its comment, and with ${VARIABLES} filled in."""
    try:
        lines = open_text(io.BytesIO(read_bytes(path, LARGEST_TEXT_FILE)), path).read().split("\n")
    except UnicodeError as error:
        message = f"{path} is not text in one encoding"
        raise UsageError("bad-encoding", message, "Save the file as UTF-8.") from error
    parts: list[str] = []
    for number, line in enumerate([*lines, ""], 1):
        line = _COMMENT.sub("", line.replace("\ufeff", "")).rstrip()
        if _NOT_TEXT.search(line):
            message = f"{path}, line {number}: this is not UTF-8 text"
            raise UsageError("bad-encoding", message, "Save the file as UTF-8.")
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            whole = _VARIABLE.sub(_filled_in, "".join(parts))
            if whole.strip():
                yield number - len(parts) + 1, whole.replace("\xa0", " ").strip()
            parts = []


def _filled_in(variable: re.Match[str]) -> str:
    value = os.getenv(variable[1], "")
    learn_secrets([f"{variable[1]}={value}"])
    return value or variable[0]


def _options(text: str, place: str) -> argparse.Namespace:
    words = shlex.shlex(text, posix=True)
    # A backslash belongs to a Windows path.
    words.whitespace_split, words.commenters, words.escape = True, "", ""
    try:
        return _parser().parse_args(list(words))
    except ValueError as error:
        fix = "woa takes requirements, -r, -c, -e, --hash, and pip's options for indexes."
        raise UsageError(
            "bad-requirement", f"{place}: {redact_unparsed(str(error))}", fix
        ) from error


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


@cache
def _parser() -> _Parser:
    parser = _Parser(add_help=False)
    for names in _WITH_VALUE:
        parser.add_argument(*names.split(), action="append", default=[])
    for name in _SWITCHES:
        parser.add_argument(name, action="store_true")
    return parser
