"""The parts of a plan. A dry run prints the very values that a real run carries out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any, Protocol

from woa.errors import WoaError
from woa.jobs.session import Session
from woa.store.pins import Pin
from woa.system.files import write_file
from woa.system.process import Command
from woa.system.progress import Task

Description = dict[str, Any]


class Step(Protocol):
    def describe(self) -> Description:
        """Plain values, with a "kind"."""

    def run(self, session: Session) -> None: ...


@dataclass(frozen=True)
class Job:
    """Steps that are redone together, when their description or `inputs` has changed.

    `inputs` is asked just before the job's turn, when earlier jobs have made their files. With
    `inputs_only`, the description has no say.
    `holds` answers for what size and time cannot show.
    A `check` changes nothing, so `--from` a later stage passes over it.
    """

    name: str
    steps: Sequence[Step]
    inputs: Callable[[Session], object] = lambda session: None
    inputs_only: bool = False
    always: bool = False
    holds: Callable[[], bool] = lambda: True
    check: bool = False


@dataclass(frozen=True)
class Run:
    title: str
    command: Command
    makes: Sequence[PurePath] = ()
    follow: Callable[[Task, str], None] | None = None

    def describe(self) -> Description:
        return describe_command(self.command)

    def run(self, session: Session) -> None:
        session.run(self.command, self.title, follow=self.follow)
        if missing := [str(path) for path in self.makes if not Path(path).exists()]:
            raise WoaError(
                "output-missing",
                f"{self.title} succeeded but did not make {', '.join(missing)}",
                f"See its log in {session.logs}, and check that path in the recipe.",
            )
        session.made(*self.makes)


@dataclass(frozen=True)
class Write:
    path: PurePath
    text: str

    def describe(self) -> Description:
        return {"kind": "file", "path": str(self.path), "text": self.text}

    def run(self, session: Session) -> None:
        write_file(Path(self.path), self.text, executable=self.path.suffix == ".sh")
        session.made(self.path)


@dataclass(frozen=True)
class Install:
    pins: Sequence[Pin]

    def describe(self) -> Description:
        keys = ("name", "version", "platform", "urls", "pip", "sha256")
        return {"kind": "install", "tools": [{k: getattr(p, k) for k in keys} for p in self.pins]}

    def run(self, session: Session) -> None:
        for tool in session.store.install(self.pins):
            pin = tool.pin
            facts = {"version": pin.version, "platform": pin.platform, "sha256": tool.sha256}
            session.learn(f"tools.{pin.name}", facts)
            session.made(tool.root)


@dataclass(frozen=True)
class Call:
    """Work that woa does itself. `commands` are those that it may run on the way."""

    text: str
    action: Callable[[Session], None]
    commands: Sequence[Command] = ()

    def describe(self) -> Description:
        commands = [describe_command(command) for command in self.commands]
        return {"kind": "action", "text": self.text, "commands": commands}

    def run(self, session: Session) -> None:
        self.action(session)


def describe_command(command: Command) -> Description:
    cwd = command.cwd and str(command.cwd)
    return {"kind": "command", "argv": command.words, "cwd": cwd, "env": dict(command.env or {})}


def fingerprint(path: PurePath) -> list[int] | None:
    """Size and time. A folder need only be there."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return [] if Path(path).is_dir() else [status.st_size, status.st_mtime_ns]
