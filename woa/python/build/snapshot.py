"""woa's own copy of a project, from which each of a command's builds and tests takes its own."""

from dataclasses import dataclass, field
from pathlib import Path

from woa.sources.project_copy import SHARED_FROM, clone
from woa.system.files import extended_length, fingerprint, walk
from woa.system.links import is_link


@dataclass(frozen=True)
class Snapshot:
    """`package` has the pyproject.toml, and commands run in `project`. Both are within `top`."""

    top: Path
    project: Path
    package: Path
    digest: str = field(default="", compare=False)  # of what it was copied from

    @property
    def places(self) -> dict[str, Path]:
        return {"project": self.project, "package": self.package}

    def at(self, top: Path) -> "Snapshot":
        """The folders of a copy in `top`."""
        project, package = (top / it.relative_to(self.top) for it in (self.project, self.package))
        return Snapshot(top, project, package, self.digest)

    def copy(self, into: Path) -> "Snapshot":
        clone(self.top, into)
        return self.at(into)

    def shared_files(self) -> dict[Path, list[int] | None]:
        """The size and time of each file that its copies share with it."""
        paths = {path: Path(extended_length(path)) for path in walk(self.top)}
        return {
            path.relative_to(self.top): fingerprint(long)
            for path, long in paths.items()
            if not is_link(long) and long.stat().st_size >= SHARED_FROM
        }
