"""An unpacked source archive, and how it says that it is built."""

import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from woa.errors import WoaError
from woa.store.members import BadArchive
from woa.store.unpack import unpack
from woa.system.files import remove, replace, walk
from woa.system.progress import Task
from woa.system.text import read_text

_COMPILED = {".c", ".cc", ".cpp", ".cxx", ".pyx", ".rs", ".f", ".f90"}
_LEGACY_BACKEND = "setuptools.build_meta:__legacy__"


@dataclass(frozen=True)
class Sdist:
    root: Path
    backend: str
    backend_path: list[str]
    requires: list[str]

    @classmethod
    def unpack(cls, archive: Path, root: Path, task: Task) -> "Sdist":
        staging = root.with_name("unpacked")
        try:
            unpack(archive, staging, task)
        except BadArchive as problem:
            message = f"cannot unpack {archive.name}: {problem}"
            raise WoaError("bad-archive", message, "Replace the file.") from problem
        tops = list(staging.iterdir())
        replace(tops[0] if len(tops) == 1 and tops[0].is_dir() else staging, root)
        remove(staging)
        project = root / "pyproject.toml"
        system = _build_system(project) if project.is_file() else {}
        return cls(
            root,
            system.get("build-backend", _LEGACY_BACKEND),
            system.get("backend-path", []),
            system.get("requires", ["setuptools>=40.8.0"]),
        )

    @property
    def uses_setuptools(self) -> bool:
        """Whether setuptools does the build.

        A project's own backend mostly wraps setuptools', which it then has to require.
        """
        wraps = any(line.lower().startswith("setuptools") for line in self.requires)
        return self.backend.startswith("setuptools") or (bool(self.backend_path) and wraps)

    @cached_property
    def languages(self) -> set[str]:
        """The suffixes of the files that a compiler would take."""
        return {path.suffix.lower() for path in walk(self.root)} & _COMPILED


def _build_system(project: Path) -> dict[str, Any]:
    try:
        return dict(tomllib.loads(read_text(project)).get("build-system", {}))
    except tomllib.TOMLDecodeError as error:
        message = f"its pyproject.toml is not valid TOML: {error}"
        raise WoaError("bad-toml", message, "Ask for another version of it.") from error
