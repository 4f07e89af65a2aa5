"""One build of one project: its source, its folder and what it is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from woa.patching.apply import apply_series
from woa.system.files import remove
from woa.system.progress import Reporter
from woa.wheelhouse.libraries import Libraries
from woa.wheelhouse.quirks import Settings
from woa.wheelhouse.sdist import Sdist
from woa.wheelhouse.work_tree import GIT_VARIABLES


@dataclass(frozen=True)
class BuildJob:
    """`origin` is an archive or the user's folder, which is copied without those in `skip`."""

    name: str
    version: str
    origin: Path
    skip: Sequence[Path]
    work: Path
    log: Path
    libraries: Libraries
    reporter: Reporter
    settings: Settings = field(default_factory=Settings)

    def __str__(self) -> str:
        return f"{self.name} {self.version}".rstrip()

    def variables(self, inherited: Mapping[str, str]) -> dict[str, str]:
        """The build's environment."""
        env = {name: value for name, value in inherited.items() if name not in GIT_VARIABLES}
        # Without a fixed seed, a setup.py that goes through a set links in another order each time.
        own = {"GIT_CEILING_DIRECTORIES": str(self.work), "PYTHONHASHSEED": "0"}
        return env | own | self.settings.environment

    def fresh_source(self) -> Sdist:
        remove(self.work / "src")
        verb = "Copying" if self.origin.is_dir() else "Unpacking"
        with self.reporter.task(f"{verb} {self.origin.name}") as task:
            return Sdist.obtain(self.origin, self.work / "src", task, self.skip)

    def patched(self, source: Sdist) -> Sdist:
        if not self.settings.patches:
            return source
        apply_series([(Path(patch), False) for patch in self.settings.patches], source.root)
        return Sdist.at(source.root)
