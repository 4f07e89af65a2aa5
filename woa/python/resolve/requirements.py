"""Turns one argument or line into a requirement that can only be read as a requirement."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import InvalidName, canonicalize_name, parse_sdist_filename

from woa.errors import UsageError
from woa.python.build.sdist import is_project
from woa.python.resolve.requirement_files import existing_path, is_mistyped_address
from woa.python.target import PythonTarget
from woa.store import locations
from woa.system.advice import about_path
from woa.system.redact import redact_unparsed
from woa.wheels.wheel import Wheel

ARCHIVE = re.compile(r".*(?:\.whl|\.tar\.gz|-\d.*\.zip)", re.IGNORECASE)
_EXTRAS = re.compile(r"(.*?)(\[[\w\s,.-]*\])?", re.DOTALL)
# Anybody may publish a package by such a name, so it is a path even if there is no such file.
_PATH = re.compile(r"(?i)[.~].*|.*[/\\].*|.*\.(?:txt|in|toml|lock|cfg)|setup\.py")
_NAMED_ADDRESS = re.compile(r"[\w.-]+\s*(?:\[[^\]]*\])?\s*@\s*(?:[A-Za-z][\w+.-]+:|[./\\]|\w:)")
_FIX = "Give a specifier such as 'numpy<2', or the path of a wheel, a source archive or a project."
_ADDRESS_FIX = (
    "Write an address as in 'NAME @ https://HOST/FILE', and an index as in '--index-url ADDRESS'."
)


@dataclass(frozen=True)
class LocalPath:
    """A file or a folder, with extras in their brackets."""

    path: Path
    extras: str = ""


def path_if_there(argument: str) -> str | Path:
    """A command's argument, as a Path if it names a file or a project, which no index is to see."""
    path = Path(argument.partition("[")[0])
    is_there = os.path.isfile(path) or (os.path.isdir(path) and is_project(path))
    return Path(argument) if argument and is_there else argument


def parse_path(given: str | Path) -> LocalPath | None:
    """What the user gave, if it is a path: a Path is, and so is text that looks like one."""
    if isinstance(given, Path) and os.path.exists(given):
        return LocalPath(Path(os.path.abspath(given)))
    found = _EXTRAS.fullmatch(str(given).strip())
    assert found
    text = found[1]
    if isinstance(given, str) and locations.scheme(text) != "file":
        if locations.scheme(text) or _NAMED_ADDRESS.match(text):
            return None
        if not (ARCHIVE.fullmatch(text) or _PATH.fullmatch(text)):
            return None
    path = Path(os.path.abspath(existing_path(text.partition("#egg=")[0], Path())))
    if not os.path.exists(path):
        if locations.scheme(text) != "file" and is_mistyped_address(text):
            raise UsageError(
                "bad-requirement", f"{redact_unparsed(text)!r} is not a requirement", _ADDRESS_FIX
            )
        raise UsageError("no-such-file", f"there is no file {path}", about_path(path))
    return LocalPath(path, found[2] or "")


def parse_requirement(given: str | Path, target: PythonTarget) -> Requirement:
    text = str(given).strip()
    if local := parse_path(given):
        text = f"{_project_of(local.path, target)}{local.extras} @ {local.path.as_uri()}"
    elif locations.is_remote(text) and ARCHIVE.fullmatch(name := locations.last_name(text)):
        text = f"{re.split(r'-[0-9]', name)[0]} @ {text}"
    try:
        requirement = Requirement(text)
    except InvalidRequirement as error:
        problem = str(error).splitlines()[0]
        message = f"{redact_unparsed(text)!r} is not a requirement: {problem}"
        raise UsageError("bad-requirement", message, _fix_for(text)) from error
    url = requirement.url
    if url and not (locations.scheme(url) and locations.is_supported(url)):
        message = f"{requirement.name} is not at an http, https or file address"
        raise UsageError("bad-requirement", message, _fix_for(url))
    return requirement


def parse_name(text: str) -> str:
    try:
        return canonicalize_name(text.strip(), validate=True)
    except InvalidName as error:
        fix = "Give --no-binary one name, and repeat it for each package."
        raise UsageError(
            "bad-requirement", f"{redact_unparsed(text)!r} is not the name of a package", fix
        ) from error


def _fix_for(text: str) -> str:
    if re.match(r"(git|hg|svn|bzr)\+", text):
        return "Clone the repository, and give its folder."
    return _FIX


def _project_of(path: Path, target: PythonTarget) -> str:
    if path.suffix.lower() != ".whl":
        try:
            return parse_sdist_filename(path.name)[0]
        except ValueError as error:
            raise UsageError(
                "bad-requirement", f"{path.name} is not named NAME-VERSION.tar.gz", _FIX
            ) from error
    with Wheel(path) as wheel:
        if target.rank(wheel.tags) is None:
            raise UsageError(
                "wrong-wheel",
                f"{path.name} does not install on {target}",
                "Check --python and --platform against the end of the wheel's name.",
            )
        return wheel.project
