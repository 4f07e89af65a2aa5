"""Turns what the user asked for into requirements that can only be read as requirements."""

import os
import re
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import InvalidName, canonicalize_name, parse_sdist_filename

from woa.errors import UsageError
from woa.store import locations
from woa.wheelhouse.target import PythonTarget
from woa.wheels.wheel import Wheel

_FILE = re.compile(r"(?!.*://)(.*(?:\.whl|\.tar\.gz|-\d.*\.zip))(\[[\w\s,.-]*\])?", re.IGNORECASE)
_FIX = "Give a specifier such as 'numpy<2', or the path of a wheel or a source archive."


def parse_requirement(given: str | Path, target: PythonTarget) -> Requirement:
    text = str(given).strip()
    if file := _FILE.fullmatch(text):
        path = Path(os.path.abspath(os.path.expanduser(file[1])))
        text = f"{_project_of(path, target)}{file[2] or ''} @ {path.as_uri()}"
    elif text.lower().endswith(".txt") and os.path.isfile(text):
        raise UsageError(
            "bad-requirement", f"{text} is a file of requirements", "Give its lines as arguments."
        )
    try:
        requirement = Requirement(text)
    except InvalidRequirement as error:
        problem = str(error).splitlines()[0]
        raise UsageError(
            "bad-requirement", f"{text!r} is not a requirement: {problem}", _FIX
        ) from error
    url = requirement.url
    if url and not (locations.scheme(url) and locations.is_supported(url)):
        raise UsageError(
            "bad-requirement", f"{requirement.name} is not at an http, https or file address", _FIX
        )
    return requirement


def parse_name(text: str) -> str:
    try:
        return canonicalize_name(text.strip(), validate=True)
    except InvalidName as error:
        fix = "Give --no-binary one name, and repeat it for each package."
        raise UsageError(
            "bad-requirement", f"{text!r} is not the name of a package", fix
        ) from error


def _project_of(path: Path, target: PythonTarget) -> str:
    if not path.is_file():
        raise UsageError("no-such-file", f"there is no file {path}", "Check the path.")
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
