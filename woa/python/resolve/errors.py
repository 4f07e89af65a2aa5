"""Reads from uv's report which package stopped it. Its words are the only place that says."""

import re
from pathlib import Path

from packaging.utils import canonicalize_name

from woa.errors import WoaError
from woa.python.model import Failure
from woa.python.target import PythonTarget
from woa.system.files import write_file

_NAME = r"(?P<name>[A-Za-z0-9][\w.-]*)"
# Extras, a marker in braces and versions, which uv may list a line each.
_VERSIONS = r"(?:\[[^\]]*\])?(?:\{[^}]*\})?(?:[<>=!~]\S*)?"
_UNREADABLE = re.compile(rf"Failed to [a-z ]+ `{_NAME}(?:==(?P<version>[^`\s]+)| @ [^`]+)`")
_DAMAGED = re.compile(rf"{_NAME}(?:==(?P<version>\S+))? has (?:an invalid|invalid|inconsistent)")
_OLD_PYTHON = rf"{_NAME}{_VERSIONS} (?:depends? on|requires?) Python"
_ABSENT = (
    rf"{_NAME}{_VERSIONS} (?:was not found|ha(?:s|ve) no (?:usable )?(?:wheels|source))",
    rf"{_NAME}{_VERSIONS} (?:was yanked|were yanked|needs to be down)",
    rf"there (?:is no version|are no versions) of {_NAME}",
    _OLD_PYTHON,
    rf"only (?:the following versions of )?{_NAME}{_VERSIONS} (?:is|are) available",
)


def blocking_package(
    report: str, target: PythonTarget, logs: Path, *, offline: bool
) -> Failure | None:
    """The package that stopped uv.

    None if the requirements conflict, or if no one package is at fault.
    """
    if found := _UNREADABLE.search(report) or _DAMAGED.search(report):
        return _unreadable(canonicalize_name(found["name"]), found["version"] or "", report, logs)
    text = " ".join(report.split())
    # A package that fails through what it depends on is only a step on the way.
    steps = {step["name"] for step in re.finditer(rf"{_NAME}{_VERSIONS} depends? on (?!Pyt)", text)}
    names = (found["name"] for pattern in _ABSENT for found in re.finditer(pattern, text))
    name = canonicalize_name(next((name for name in names if name not in steps), ""))
    if not name:
        return None
    fix = (
        f"Check the name and version. If {name} has neither a wheel for {target} nor a source "
        "archive, make a wheel from its repository and give its folder with --find-links, or take "
        f"it out of the wheel that requires it: woa wheel fix WHEEL -o DIR --drop {name}"
    )
    if offline:
        fix = f"Give a folder that holds {name} with --find-links, or run without --offline."
    return Failure(name, "", (), explanation(report), None, fix)


def unresolvable(report: str, target: PythonTarget) -> WoaError:
    fix = "Check the network and pip's settings (pip config list), then run this again."
    if "No solution found" in report:
        fix = "Loosen one of the requirements that conflict."
    return WoaError(
        "unresolvable", f"cannot resolve the requirements for {target}: {explanation(report)}", fix
    )


def explanation(report: str) -> str:
    """uv's reasoning on one line, without its warnings, its heading and its hints."""
    reasoning = re.sub(r"(?m)^warning: .*$", "", re.split(r"\n\s*hint: ", report)[0])
    reasoning = re.sub(r"(?s).*No solution found when resolving dependencies:?", "", reasoning)
    return " ".join(re.sub(r"(?m)^\W*error: |^\W*cause: |╰─▶|├─▶", "", reasoning).split())


def _unreadable(name: str, version: str, report: str, logs: Path) -> Failure:
    log = logs / f"{name}-metadata.log"
    write_file(log, f"{report}\n")
    # What a build backend printed says more than uv's account of it.
    printed = report.partition("[stderr]")[2].partition("hint: ")[0].strip().splitlines()
    fix = (
        f"The requirements of {name} cannot be read on this machine. Replace its file if that is "
        "damaged; otherwise build its wheel on the device and give the folder with --find-links."
    )
    return Failure(
        name, version, (), printed[-1].strip() if printed else explanation(report), log, fix
    )
