"""What a step can use while it runs, and what it leaves for the record."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from woa.engine.facts import Fact, Facts, T
from woa.sources.git import git_on_path
from woa.sources.mirror import Mirror
from woa.store.store import Store
from woa.system.environment import network_environment
from woa.system.host import Host
from woa.system.process import Command, Result, run
from woa.system.progress import Reporter, Task

if TYPE_CHECKING:
    from woa.recipes.toolset import Toolset

Follower = Callable[[Task, str], None]


@dataclass
class JobTrace:
    """What one job did. It is skipped from then on while its `outputs` stay as they are."""

    outputs: list[Path] = field(default_factory=list)
    reads: set[str] = field(default_factory=set)
    commands: list[str] = field(default_factory=list)
    facts: Facts = field(default_factory=Facts)


@dataclass
class Session:
    """A run in progress. `facts` holds what earlier jobs found, in this run or an earlier one."""

    host: Host
    store: Store
    reporter: Reporter
    logs: Path
    recipe_tools: "Toolset | None" = None
    stage: str = ""
    forced: bool = False
    trace: JobTrace = field(default_factory=JobTrace)
    facts: Facts = field(default_factory=Facts)
    after_run: list[Callable[[], None]] = field(default_factory=list)
    _log_count: int = 0

    @classmethod
    def of_recipe(cls, toolset: "Toolset", reporter: Reporter, logs: Path) -> "Session":
        host, options = toolset.host, toolset.options
        store = Store(
            host.home, offline=options.offline, require_pins=options.require_pins, reporter=reporter
        )
        return cls(host, store, reporter, logs, toolset)

    @property
    def toolset(self) -> "Toolset":
        """The recipe's tools. Only a recipe's jobs ask for them."""
        assert self.recipe_tools
        return self.recipe_tools

    def mirror(self, url: str, log: Path) -> Mirror:
        toolset = self.toolset
        program, offline = toolset.git or git_on_path(), toolset.options.offline
        return Mirror(toolset.host.home, url, program, self.reporter, offline=offline, log=log)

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
        follow: Follower | None = None,
        capture: bool = False,
        check: bool = True,
        timeout: float | None = None,
        more_time: Callable[[], float] = lambda: 0,
    ) -> Result:
        """Run a command with a log of its own, with the user's proxy settings and WOA_HOME."""
        self.trace.commands.append(str(command))
        if command.env is not None:
            # These stay out of the job's key. A woa that the command calls needs the same home.
            passed_on = network_environment(self.host) | {"WOA_HOME": str(self.host.home)}
            command = replace(command, env=passed_on | dict(command.env))
        with self.reporter.task(title) as task:
            on_line = partial(follow, task) if follow else None
            log = self.new_log(title)
            return run(
                command,
                log=log,
                on_line=on_line,
                capture=capture,
                check=check,
                timeout=timeout,
                more_time=more_time,
            )

    def made(self, *paths: PurePath) -> None:
        self.trace.outputs += map(Path, paths)

    def learn(self, fact: Fact[T], value: T) -> None:
        self.facts[fact] = self.trace.facts[fact] = value
