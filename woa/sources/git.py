"""git, in one folder."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from woa.errors import CommandError, WoaError
from woa.system.process import Command, which
from woa.system.progress import Task
from woa.system.redact import redact

if TYPE_CHECKING:
    from woa.sources.gitpython import GitCommands

# The user's settings must not change what a checkout holds.
_SETTINGS = {"core.autocrlf": "false", "core.eol": "lf", "core.longpaths": "true", "gc.auto": "0"}
_VARIABLES = {"GIT_TERMINAL_PROMPT": "0", "GIT_LITERAL_PATHSPECS": "1"}


@dataclass(frozen=True)
class Git:
    """Runs git in one folder. What it prints about itself is appended to `log`."""

    program: Path
    folder: Path
    log: Path | None = None
    env: Mapping[str, str] | None = None

    def init(self, *, bare: bool = False) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        self("init", "--quiet", "--template=", *(["--bare"] if bare else []))
        for key, value in _SETTINGS.items():
            self("config", key, value)

    def fetch(self, url: str | PurePath, refspec: str, depth: int, task: Task) -> None:
        options = {"depth": depth, "progress": True, "no_tags": True, "no_write_fetch_head": True}
        self._with_progress("fetch", task, "--", url, refspec, **options)

    def checkout(self, commit: str, task: Task) -> None:
        self._with_progress("checkout", task, commit, detach=True, quiet=True)

    def __call__(self, verb: str, *arguments: str | PurePath) -> str:
        return os.fsdecode(self.raw(verb, *arguments)).rstrip("\n")

    def answer(self, verb: str, *arguments: str | PurePath) -> str | None:
        """What a question prints, or None where git says no. Nothing is logged."""
        try:
            return replace(self, log=None)(verb, *arguments)
        except CommandError:
            return None

    def raw(self, verb: str, *arguments: str | PurePath) -> bytes:
        commands = self._commands()
        code, output, said = getattr(commands, verb)(
            *arguments,
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
        )
        self._check(verb, commands, code, said)
        return bytes(output)

    def _with_progress(
        self, verb: str, task: Task, *arguments: str | PurePath, **options: Any
    ) -> None:
        from woa.sources.gitpython import follow

        commands = self._commands()
        start = getattr(commands, verb)
        process = start(*arguments, **options, as_process=True, universal_newlines=True)
        self._check(verb, commands, *follow(process, task))

    def _commands(self) -> "GitCommands":
        from woa.sources.gitpython import GitCommands

        if not self.program.is_file():
            fix = "Run 'woa doctor' on the recipe."
            raise WoaError("not-installed", f"{self.program} is not there", fix)
        return GitCommands(self.program, self.folder, {**_VARIABLES, **(self.env or {})})

    def _check(self, verb: str, commands: "GitCommands", code: int, said: str) -> None:
        """Log a command that has ended, and raise if it failed."""
        said = redact(said.strip())
        if self.log:
            self.log.parent.mkdir(parents=True, exist_ok=True)
            with self.log.open("a", encoding="utf-8", errors="replace") as file:
                print(f"$ {Command(commands.last_command)}\n{said}".rstrip(), file=file)
        if code != 0:
            raise CommandError(f"git {verb} failed", code, said, self.log)


def git_on_path() -> Path:
    if program := which("git"):
        return program
    fix = "Install git, or add [tools.git] to the recipe."
    raise WoaError("tool-missing", "git is not on PATH", fix)
