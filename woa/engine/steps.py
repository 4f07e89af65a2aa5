"""The steps of a job. A dry run prints the very values that a real run carries out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any, Protocol

from woa.engine.facts import TOOLS, ToolOrigin
from woa.engine.session import Follower, Session
from woa.errors import WoaError
from woa.store.pins import Pin
from woa.system.files import write_file
from woa.system.process import Command

Description = dict[str, Any]


class Step(Protocol):
    """One action of a job."""

    def describe(self) -> Description:
        """What a dry run shows: plain values, with a "kind"."""

    def key(self) -> object:
        """The values that decide its result. No wording is among them."""
        return self.describe()

    def run(self, session: Session) -> None: ...


@dataclass(frozen=True)
class Run(Step):
    """A command, which must leave the files that it `makes`."""

    title: str
    command: Command
    makes: Sequence[PurePath] = ()
    follow: Follower | None = None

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
class Write(Step):
    """A file with fixed text."""

    path: PurePath
    text: str

    def describe(self) -> Description:
        return {"kind": "file", "path": str(self.path), "text": self.text}

    def run(self, session: Session) -> None:
        write_file(Path(self.path), self.text, executable=self.path.suffix == ".sh")
        session.made(self.path)


@dataclass(frozen=True)
class Install(Step):
    """Pinned tools to install."""

    pins: Sequence[Pin]

    def describe(self) -> Description:
        keys = ("name", "version", "platform", "urls", "pip", "sha256")
        return {"kind": "install", "tools": [{k: getattr(p, k) for k in keys} for p in self.pins]}

    def run(self, session: Session) -> None:
        for tool in session.store.install(self.pins):
            pin = tool.pin
            origin = ToolOrigin(version=pin.version, platform=pin.platform, sha256=tool.sha256)
            session.learn(TOOLS[pin.name], origin)
            session.made(tool.root, tool.receipt)


@dataclass(frozen=True)
class Call(Step):
    """Work that woa does itself. `commands` are those that it may run on the way.

    `text` is only for people. Every value that the action depends on goes into its job's `inputs`.
    """

    text: str
    action: Callable[[Session], None]
    commands: Sequence[Command] = ()

    def describe(self) -> Description:
        commands = [describe_command(command) for command in self.commands]
        return {"kind": "action", "text": self.text, "commands": commands}

    def key(self) -> object:
        return [describe_command(command) for command in self.commands]

    def run(self, session: Session) -> None:
        self.action(session)


def describe_command(command: Command) -> Description:
    cwd = command.cwd and str(command.cwd)
    return {"kind": "command", "argv": command.words, "cwd": cwd, "env": dict(command.env or {})}
