"""All that a request asks for, gathered from its arguments and its files."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from packaging.markers import InvalidMarker, Marker, UndefinedEnvironmentName
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from woa.errors import UsageError
from woa.python.model import WheelhouseRequest
from woa.python.resolve.files import ResolvedPackage
from woa.python.resolve.hashes import Hashes, strong_hashes
from woa.python.resolve.local_project import LocalProject
from woa.python.resolve.lock_file import read_lock
from woa.python.resolve.requirement_files import (
    RequirementLine,
    existing_path,
    is_mistyped_address,
    masked,
    read_lines,
)
from woa.python.resolve.requirements import (
    ARCHIVE,
    LocalPath,
    parse_name,
    parse_path,
    parse_requirement,
)
from woa.python.target import PythonTarget
from woa.store import locations
from woa.system.redact import redact_unparsed

ALL = ":all:"
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


@dataclass
class Wanted:
    """Only what applies to the target. `pip_settings` are those that requirements files set."""

    target: PythonTarget
    requirements: list[Requirement] = field(default_factory=list)
    constraints: list[Requirement] = field(default_factory=list)
    projects: list[LocalProject] = field(default_factory=list)
    locked: dict[str, ResolvedPackage] = field(default_factory=dict)
    hashes: Hashes = field(default_factory=Hashes)
    pip_settings: list[tuple[str, str]] = field(default_factory=list)
    no_binary: set[str] = field(default_factory=set)
    only_binary: set[str] = field(default_factory=set)
    prereleases: bool = False

    @classmethod
    def read(cls, request: WheelhouseRequest, target: PythonTarget) -> "Wanted":
        try:
            return cls._read(request, target)
        except UsageError as error:
            raise masked(error) from None

    @classmethod
    def _read(cls, request: WheelhouseRequest, target: PythonTarget) -> "Wanted":
        wanted = cls(target, no_binary=set(map(parse_name, request.from_source)))
        for given in request.requirements:
            wanted._add_argument(given)
        for path in request.requirement_files:
            wanted._add_file(LocalPath(path), build=False)
        for path in request.constraint_files:
            wanted._add_lines(path, constraints=True)
        named: set[str] = {canonicalize_name(it.name) for it in wanted.requirements}
        named |= {project.source.name for project in wanted.projects} | set(wanted.locked)
        for project in wanted.projects:
            project.check(target, named)
        return wanted

    @property
    def addresses(self) -> list[str]:
        """The addresses that requirements, constraints and projects name."""
        of_projects = (it for project in self.projects for it in project.dependencies or ())
        return [it.url for it in (*self.requirements, *self.constraints, *of_projects) if it.url]

    def from_source(self, package: str) -> bool:
        if ALL in self.no_binary:
            return package in self.no_binary or package not in self.only_binary
        return package in self.no_binary

    def _add_argument(self, given: str | Path) -> None:
        local = parse_path(given)
        if local and (local.path.is_dir() or not ARCHIVE.fullmatch(local.path.name)):
            self._add_file(local, build=True)
        else:
            self._add_requirement(given, [], self.requirements)

    def _add_file(self, local: LocalPath, *, build: bool) -> None:
        """A project stands for its wheel with `build`, and otherwise for what it requires."""
        path, name = local.path, local.path.name.lower()
        if path.is_dir() or (name in _PROJECT_FILES and path.is_file()):
            folder = path if path.is_dir() else path.parent
            self.projects.append(LocalProject.at(folder, local.extras, build=build))
        elif name.endswith(".toml"):
            packages, folders = read_lock(path, self.target, self.hashes)
            self.locked |= {package.name: package for package in packages}
            self.projects += [LocalProject.at(folder, locked=True) for folder in folders]
        elif name.endswith(".lock") or (build and not name.endswith((".txt", ".in"))):
            raise UsageError(
                "bad-requirement",
                f"{path} is not a kind of file that woa takes here",
                "Give a file in the form of requirements.txt, named .txt or after -r. Export "
                "another tool's lock file, as with:\nuv export --format pylock.toml -o pylock.toml",
            )
        else:
            self._add_lines(path, constraints=False)

    def _add_lines(self, path: Path, *, constraints: bool) -> None:
        for line in read_lines(path, constraints=constraints):
            try:
                self._add_options(line)
                for text in filter(None, [line.text, *line.options.editable]):
                    self._add_line(line, text)
            except UsageError as error:
                raise UsageError(error.id, f"{line}: {error.message}", error.fix) from error

    def _add_line(self, line: RequirementLine, text: str) -> None:
        # In an address, only a semicolon with a space beside it starts a marker.
        text, *marker = re.split(r"\s;|;\s" if "://" in text else ";", text, maxsplit=1)
        if marker and not self._applies(marker[0]):
            return
        is_folder = not line.text and not locations.scheme(text)
        local = parse_path(Path(text) if is_folder else text)
        if local and local.path.is_dir() and not line.is_constraint:
            self.projects.append(LocalProject.at(local.path, local.extras))
        else:
            kind = self.constraints if line.is_constraint else self.requirements
            self._add_requirement(text, line.options.hash, kind)

    def _add_requirement(self, given: str | Path, hashes: list[str], to: list[Requirement]) -> None:
        requirement = parse_requirement(given, self.target)
        if requirement.marker and not self._applies(str(requirement.marker)):
            return
        name, url = canonicalize_name(requirement.name), requirement.url or ""
        if locations.scheme(url) == "file" and (folder := locations.local_path(url)).is_dir():
            extras = f"[{','.join(requirement.extras)}]" if requirement.extras else ""
            self.projects.append(LocalProject.at(folder, extras))
            return
        self.hashes.add(name, hashes)
        self.hashes.add(name, strong_hashes(re.findall(r"[#&](sha\d+)=(\w+)", url)))
        to.append(requirement)

    def _applies(self, marker: str) -> bool:
        try:
            return Marker(marker.strip()).evaluate(self.target.markers)
        except (InvalidMarker, UndefinedEnvironmentName, ValueError) as error:
            shown = redact_unparsed(marker.strip())
            message = f"{shown!r} is not a marker: {str(error).splitlines()[0]}"
            fix = 'Write it as in:\nsys_platform == "win32"'
            raise UsageError("bad-requirement", message, fix) from error

    def _add_options(self, line: RequirementLine) -> None:
        options = line.options
        for key in ("index-url", "extra-index-url", "find-links", "trusted-host"):
            for value in getattr(options, key.replace("-", "_")):
                if key != "trusted-host" and not locations.scheme(value):
                    beside = existing_path(value, line.path.parent)
                    if is_mistyped_address(value) and not os.path.exists(beside):
                        fix = "Write it as in https://HOST/PATH, or give a folder."
                        raise UsageError("bad-requirement", f"{value!r} is not an address", fix)
                    value = (beside if os.path.exists(beside) else Path(value)).absolute().as_uri()
                self.pip_settings.append((key, value))
        if options.no_index:
            self.pip_settings.append(("no-index", "1"))
        self.prereleases |= options.pre
        self.hashes.required |= options.require_hashes
        kinds = ((options.no_binary, self.no_binary), (options.only_binary, self.only_binary))
        for values, names in kinds:
            for name in filter(None, ",".join(values).split(",")):
                if name == ":none:":
                    names.clear()
                else:
                    names.add(name if name == ALL else parse_name(name))
