"""Holds a build's versions and options to the combinations in pairs.toml."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from woa.doctor.programs import java_version
from woa.doctor.scope import Scope
from woa.errors import Finding
from woa.formats.toml import build, read_toml
from woa.system.cuda import cudnn_version
from woa.system.versions import dotted, numbers

_FILE = Path(__file__).with_name("pairs.toml")
# One release from each side of every line that pairs.toml draws, newest first.
_NUMPY_RELEASES = ("2.3.0", "2.0.0", "1.26.4", "1.23.5", "1.21.6", "1.19.5", "1.18.5")


@dataclass(frozen=True)
class Pair:
    id: str
    message: str
    fix: str
    source: str
    severity: Literal["error", "warning"] = "error"
    when: dict[str, str] = field(default_factory=dict)
    target: str = ""
    flag: str = ""
    unless_flag: str = ""
    autoconfigured: bool = False


def check(scope: Scope) -> Iterator[Finding]:
    if not scope.compiles:
        return
    known = versions(scope)
    flags = scope.flags if scope.builds else ""
    for row in read_toml(_FILE)["pair"]:
        if not known.keys() >= row.get("when", {}).keys():
            continue
        pair = build(Pair, row, _FILE)
        if (
            scope.project.recipe.target.startswith(pair.target)
            and (scope.bazel_finds_compiler or not pair.autoconfigured)
            and re.search(pair.flag, flags)
            and not (pair.unless_flag and re.search(pair.unless_flag, flags))
            and all(known[name] in SpecifierSet(range) for name, range in pair.when.items())
        ):
            yield Finding(pair.id, pair.severity, pair.message.format_map(known), pair.fix)


def versions(scope: Scope) -> dict[str, str]:
    """Every version that is known, as plain dotted numbers."""
    project = scope.project
    found = {"python": project.recipe.python.version, "numpy": _numpy(scope)}
    found |= {name: version for name, version in scope.tool_versions.items() if version}
    if scope.builds:
        name, _, version = project.recipe.needs.project.partition("==")
        found[name.strip().lower()] = version
    if scope.visual_studio:
        found["msvc"] = (
            scope.visual_studio.tools.name if scope.visual_studio.year > 2015 else "14.0"
        )
    if "cuda" in found and "cudnn" not in found:
        found["cudnn"] = cudnn_version(Path(scope.tools["cuda"].root))
    for option in project.recipe.bazel.startup:
        if option.startswith("--server_javabase="):
            root = Path(project.placeholders.text(option.partition("=")[2]))
            own = "jdk" in scope.tools and root == scope.tools["jdk"].root
            found["server-jdk"] = found.get("jdk", "") if own else java_version(root)
    return {name: dotted(numbers(text)) for name, text in found.items() if numbers(text)}


def _numpy(scope: Scope) -> str:
    python = scope.project.recipe.python
    compiled = [entry.requirement for entry in python.compiled.values()]
    requirements = map(Requirement, [*python.requirements, *python.no_deps, *compiled])
    ranges = [one.specifier for one in requirements if one.name.lower() == "numpy"]
    named = [clause.version.removesuffix(".*") for range in ranges for clause in range]
    candidates = sorted([*_NUMPY_RELEASES, *named], key=numbers, reverse=True) if ranges else []
    return next((one for one in candidates if all(one in range for range in ranges)), "")
