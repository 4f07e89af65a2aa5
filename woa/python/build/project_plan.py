"""What a project's own settings add to the build of its wheel."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from woa.python.build.snapshot import Snapshot
from woa.python.model import BuildOptions


@dataclass(frozen=True)
class ProjectCommand:
    """A shell command. `origin` names its setting, and `variable` is what overrides that."""

    text: str
    origin: str
    variable: str

    @property
    def way_out(self) -> str:
        return (
            f"Override it with a command for this machine, or with '' to leave it out:\n"
            f"{self.variable}='COMMAND' woa wheel build"
        )


@dataclass(frozen=True, kw_only=True)
class ProjectPlan:
    """`options` gives those for a build in one copy of the `snapshot`.

    Without `isolated`, `before_build` alone installs what the build requires. `tool_constraints`
    are lines of a constraints file for delvewheel. `fallback_repair` is for a wheel that lacks a
    DLL. `more_path` has the programs that before-all has installed.
    """

    snapshot: Snapshot
    options: Callable[[Snapshot], BuildOptions]
    isolated: bool = True
    before_all: ProjectCommand | None = None
    before_build: ProjectCommand | None = None
    repair: ProjectCommand | None = None
    fallback_repair: ProjectCommand | None = None
    audits: Sequence[ProjectCommand] = ()
    audit_requires: Sequence[str] = ()
    tool_constraints: Sequence[str] = ()
    more_path: Sequence[Path] = ()

    @property
    def commands(self) -> list[ProjectCommand]:
        """Those that the project names itself."""
        named = [self.before_all, self.before_build, self.repair, *self.audits]
        return [command for command in named if command]
