"""A project's folder among the requirements, and what stands for it while resolving."""

import tempfile
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import InvalidName, canonicalize_name
from packaging.version import InvalidVersion, Version

from woa.errors import UsageError
from woa.python.build.sdist import Sdist
from woa.python.target import PythonTarget
from woa.sources.project_copy import ProjectFiles
from woa.wheels.writer import new_wheel

_OFF_INDEX = ("path", "workspace", "git", "url")


@dataclass(frozen=True)
class LocalProject:
    """Without `build`, only what it requires is wanted. A lock file has those of a `locked` one."""

    source: Sdist
    extras: str
    build: bool
    locked: bool

    @classmethod
    def at(
        cls, folder: Path, extras: str = "", *, build: bool = True, locked: bool = False
    ) -> "LocalProject":
        source = Sdist.of_folder(folder.resolve())
        # As for uv, a project that does not say how it is built is an application.
        is_package = "build-system" in source.pyproject or (folder / "setup.py").is_file()
        if (stated := source.setting(bool, "tool", "uv", "package")) is not None:
            is_package = stated
        if not (is_package or "project" in source.pyproject):
            raise UsageError(
                "not-a-project",
                f"{folder / 'pyproject.toml'} has neither [project] nor [build-system]",
                "Export its requirements to a file, and give that with -r.",
            )
        _check_name_and_version(source)
        return cls(source, extras, build and is_package, locked)

    @property
    def dependencies(self) -> list[Requirement] | None:
        """What it requires with its extras. None if only its build backend can tell."""
        source = self.source
        dynamic = source.setting(tuple[str, ...], "project", "dynamic") or ()
        lists = {"dependencies", *(["optional-dependencies"] if self.extras else [])}
        if "project" not in source.pyproject or lists.intersection(dynamic):
            return None
        stated = source.setting(dict[str, tuple[str, ...]], "project", "optional-dependencies")
        optional = {canonicalize_name(name): lines for name, lines in (stated or {}).items()}
        lines = list(source.setting(tuple[str, ...], "project", "dependencies") or ())
        lines += [f"{source.name}{self.extras}"] if self.extras else []
        found, taken = [], set[str]()
        # The list grows, as an extra may require the project with other extras.
        for requirement in map(self._parse, lines):
            if canonicalize_name(requirement.name) != source.name:
                found.append(requirement)
                continue
            for extra in set(map(canonicalize_name, requirement.extras)) - taken:
                if extra not in optional:
                    fix = f"Its extras are: {', '.join(optional) or 'none'}."
                    raise UsageError("bad-requirement", f"{source.name} has no [{extra}]", fix)
                taken.add(extra)
                lines += optional[extra]
        return found

    def check(self, target: PythonTarget, named: Collection[str]) -> None:
        """Refuse it if it is for another Python, or if its own packages would be looked up."""
        target.check(self.source.requires_python, str(self.source.root))
        sources = self.source.pyproject.get("tool", {}).get("uv", {}).get("sources", {})
        private = {
            canonicalize_name(name)
            for name, places in sources.items()
            for place in (places if isinstance(places, list) else [places])
            if any(key in place for key in _OFF_INDEX)
        }
        for requirement in self.dependencies or ():
            if (name := canonicalize_name(requirement.name)) in private and name not in named:
                raise UsageError(
                    "not-on-an-index",
                    f"[tool.uv.sources] of {self.source.name} takes {name} from no index",
                    f"Give the folder or the wheel of {name} too; or its name, to use an index.",
                )

    def stand_in(self, scratch: Path, skip: Iterable[Path]) -> str:
        """A line that gives uv its requirements, without letting uv write in the user's folder."""
        folder, name = Path(tempfile.mkdtemp(dir=scratch)), self.source.name
        if (dependencies := self.dependencies) is not None:
            return empty_wheel(folder, name, self.source.version or "0", dependencies)
        address = ProjectFiles(self.source.root, skip).copy(folder / "project").as_uri()
        return f"{name}{self.extras} @ {address}" if name else f"{address}{self.extras}"

    def _parse(self, line: str) -> Requirement:
        with suppress(InvalidRequirement):
            return Requirement(line)
        message = f"{self.source.root / 'pyproject.toml'}: {line!r} is not a requirement"
        raise UsageError("bad-requirement", message, 'Write it as for pip, such as "numpy>=2".')


def _check_name_and_version(source: Sdist) -> None:
    if "project" not in source.pyproject:
        return
    path = source.root / "pyproject.toml"
    try:
        canonicalize_name(source.setting(str, "project", "name") or "", validate=True)
        Version(source.version or "0")
    except (InvalidName, InvalidVersion) as error:
        fix = 'Write them under [project] as in: name = "my-app" and version = "1.0"'
        message = f"{path} has no valid name or version: {error}"
        raise UsageError("bad-value", message, fix) from error


def empty_wheel(folder: Path, name: str, version: str, requires: Iterable[Requirement] = ()) -> str:
    """Write a wheel that has only metadata, and return the requirement that names it."""
    stem = f"{name.replace('-', '_')}-{Version(version)}"
    path = folder / f"{stem}-py3-none-any.whl"
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    lines += [f"Requires-Dist: {requirement}" for requirement in requires]
    with new_wheel(path, f"{stem}.dist-info") as wheel:
        wheel.write(f"{stem}.dist-info/METADATA", "\n".join([*lines, ""]).encode())
    return f"{name} @ {path.as_uri()}"
