"""Drops, adds and tightens the Requires-Dist lines of a wheel."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from woa.errors import UsageError, WoaError

_NAME = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?")


def edit_requirements(
    lines: Sequence[str], drop: Iterable[str], require: Iterable[str], target: Mapping[str, str]
) -> tuple[list[str], list[str]]:
    """The new lines, and warnings. `target` has the marker values where the wheel will run."""
    dropped = {_checked_name(name): name for name in drop}
    wanted: dict[str, list[Requirement]] = {name: [] for name in dropped}
    for requirement in map(_checked_requirement, require):
        wanted.setdefault(canonicalize_name(requirement.name), []).append(requirement)
    names = [name_in(line) for line in lines]
    warnings = [_no_match(dropped[name], names) for name in dropped if name not in names]

    # Each line's successors. Lines keep their places, so that a second run changes nothing.
    slots = [[line] for line in lines]
    for name, requirements in wanted.items():
        places = [index for index, other in enumerate(names) if other == name]
        kept = [] if name in dropped else [lines[index] for index in places]
        # Those with markers first, since the others tighten them too.
        for requirement in sorted(requirements, key=lambda r: r.marker is None):
            kept = _require(kept, requirement, target)
        if name in dropped or not places:
            for index in places:
                slots[index] = []
            places = places[:1] or [len(slots)]
            slots.append([])
        for index in places:
            slots[index] = [kept.pop(0)] if kept else []
        slots[places[-1]] += kept
    return [line for slot in slots for line in slot], warnings


def _require(lines: list[str], wanted: Requirement, target: Mapping[str, str]) -> list[str]:
    result, is_covered = [], False
    for line in lines:
        try:
            old = Requirement(line)
        except InvalidRequirement as error:
            raise WoaError(
                "bad-requirement", f"cannot tighten '{line}': {error}", _to_replace(wanted)
            ) from error
        same_marker = str(old.marker) == str(wanted.marker)
        if same_marker or wanted.marker is None:
            is_covered |= same_marker or _applies(old, target)
            new = _tightened(line, wanted)
            line = line if new == old else str(new)
        result.append(line)
    return result if is_covered else [*result, str(wanted)]


def _tightened(line: str, wanted: Requirement) -> Requirement:
    new = Requirement(line)
    new.extras |= wanted.extras
    # A line has either a URL or versions.
    if wanted.url or (new.url and wanted.specifier):
        new.url, new.specifier = wanted.url, wanted.specifier
    else:
        new.specifier &= wanted.specifier
    if not _is_satisfiable(new.specifier):
        raise WoaError(
            "unresolvable", f"no version meets both '{line}' and '{wanted}'", _to_replace(wanted)
        )
    return new


def _applies(requirement: Requirement, target: Mapping[str, str]) -> bool:
    try:
        return requirement.marker is None or requirement.marker.evaluate(dict(target))
    except (UndefinedComparison, UndefinedEnvironmentName, InvalidVersion):
        return False


def _is_satisfiable(specifiers: SpecifierSet) -> bool:
    """A range that holds any version holds one of its bounds, or something just above one."""
    try:
        bounds = [Version(one.version.removesuffix(".*")) for one in specifiers]
    except InvalidVersion:
        return True
    candidates = ["0", *map(str, bounds)]
    for bound in bounds:
        candidates.append(f"{bound.base_version}.0.0.0.1")
        candidates.append(re.sub(r"\d+$", lambda last: str(int(last[0]) + 1), bound.public))
    return any(specifiers.contains(version, prereleases=True) for version in candidates)


def name_in(line: str) -> str:
    """The name in a requirement, even one that pip would reject, so that it can be dropped."""
    match = _NAME.match(line)
    return canonicalize_name(match[0]) if match else ""


def _checked_name(name: str) -> str:
    if not _NAME.fullmatch(name.strip()):
        raise UsageError(
            "bad-requirement",
            f"cannot drop '{name}': that is not a package's name",
            "Give one name to each --drop, without versions, extras or markers.",
        )
    return canonicalize_name(name.strip())


def _checked_requirement(text: str) -> Requirement:
    try:
        if not text.isprintable():
            raise InvalidRequirement("it has a control character")
        return Requirement(text.strip())
    except InvalidRequirement as error:
        raise UsageError(
            "bad-requirement",
            f"cannot require {text!r}: {str(error).splitlines()[0]}",
            'Write it as for pip, in quotes: --require "numpy<2".',
        ) from error


def _no_match(name: str, names: list[str]) -> str:
    wanted = name_in(name.strip())
    known = sorted(set(filter(None, names)))
    near = difflib.get_close_matches(wanted, known, cutoff=0.7)
    near += [other for other in known if other not in near and (wanted in other or other in wanted)]
    return f"nothing to drop: the wheel does not require {name}" + (
        f"; near names: {', '.join(near)}" if near else ""
    )


def _to_replace(wanted: Requirement) -> str:
    return f"To replace the old requirement, also pass --drop {wanted.name}."
