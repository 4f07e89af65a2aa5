"""What a step can use while it runs, and what it leaves for the record."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

from woa.recipes.environment import network_environment
from woa.recipes.setup import Setup
from woa.sources.git import git_on_path
from woa.sources.mirror import Mirror
from woa.store.store import Store
from woa.system.process import Command, Result, run
from woa.system.progress import Reporter, Task


@dataclass
class Trace:
    """What one job did. It is skipped from then on while its `outputs` stay as they are."""

    outputs: list[Path] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass
class Session:
    """`facts` holds what earlier jobs found out, in this run or an earlier one."""

    setup: Setup
    reporter: Reporter
    logs: Path
    stage: str = ""
    forced: bool = False
    trace: Trace = field(default_factory=Trace)
    facts: dict[str, Any] = field(default_factory=dict)
    _log_count: int = 0

    @cached_property
    def store(self) -> Store:
        options = self.setup.options
        return Store(
            Path(self.setup.host.home),
            offline=options.offline,
            require_pins=options.require_pins,
            reporter=self.reporter,
        )

    @property
    def git(self) -> Path | None:
        """The recipe's own git, if it has one."""
        return Path(self.setup.program("git")) if "git" in self.setup.tools else None

    def mirror(self, url: str, log: Path) -> Mirror:
        setup, program = self.setup, self.git or git_on_path()
        offline = setup.options.offline
        return Mirror(setup.host.home, url, program, self.reporter, offline=offline, log=log)

    def new_log(self, name: str) -> Path:
        self._log_count += 1
        self.logs.mkdir(parents=True, exist_ok=True)
        stem = re.sub(r"[^\w.-]+", "-", f"{self.stage}-{name}", flags=re.ASCII)[:48]
        return self.logs / f"{self._log_count:02}-{stem}.log"

    def run(
        self,
        command: Command,
        title: str,
        *,
        follow: Callable[[Task, str], None] | None = None,
        capture: bool = False,
        check: bool = True,
    ) -> Result:
        """Run a command with a log of its own, and the user's proxy settings."""
        self.trace.commands.append(str(command))
        if command.env is not None:
            command = replace(command, env={**network_environment(self.setup.host), **command.env})
        with self.reporter.task(title) as task:
            on_line = (lambda line: follow(task, line)) if follow else None
            log = self.new_log(title)
            return run(command, log=log, on_line=on_line, capture=capture, check=check)

    def made(self, *paths: PurePath) -> None:
        self.trace.outputs += map(Path, paths)

    def learn(self, key: str, value: object) -> None:
        self.facts[key] = self.trace.facts[key] = value
